// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.List;

import jdk.internal.crac.libraries.Adapters;

/** The VM's side of a checkpoint. The natives are in HotSpot's cracNatives.cpp. */
public final class CracVM {
    static {
        registerNatives();
    }

    private CracVM() { }

    private static native void registerNatives();

    /** Whether {@code CRaCCheckpointTo} is set. */
    public static native boolean isConfigured();

    /**
     * The value of a string or boolean VM flag, or null when it has none. The
     * values of a repeated flag are separated by newlines.
     */
    public static native String flag(String name);

    /** Whether a boolean VM flag is on. */
    public static boolean isOn(String name) {
        return Boolean.parseBoolean(flag(name));
    }

    /** Whether an option has set a VM flag. */
    static native boolean isGiven(String name);

    /** The items of a flag that is a list. */
    public static List<String> listFlag(String name) {
        return items(flag(name));
    }

    /** The items of a text that has commas between them, and may be null. */
    public static List<String> items(String list) {
        return list == null ? List.of()
            : list.replace(',', '\n').lines().map(String::strip).filter(item -> !item.isEmpty()).toList();
    }

    /** The descriptors that the VM looks after itself: stdio and those of the attach mechanism. */
    public static native int[] ownDescriptors();

    /** Whether the engine was asked to keep established TCP connections. */
    public static native boolean keepsConnections();

    /** How often a tool's main runs before {@code jcrac build} takes its checkpoint. It is 0 for any other program. */
    public static native int toolRuns();

    /** Whether this JVM has started under {@code CRaCCache}, or is a copy of one that has. */
    static native boolean hasCache();

    /** What the cache or {@code jcrac build} has told this JVM at its start. */
    static Message startFields() {
        return new Message(encodedStartFields());
    }

    private static native byte[] encodedStartFields();

    /** Tells the cache that this copy has not failed early. */
    static native void endProbation();

    /** If the engine has chosen this copy's image by itself, it starts in another way, and this does not return. */
    static native void giveBack(String cause);

    /** Whether this thread is inside the initializer of a class. */
    public static native boolean isInitializing();

    /** The value of {@code CRaCMaxAge}, which is set. */
    public static native long maxAgeSeconds();

    /** Collects the whole heap, whatever the flags say about {@code System.gc()}. */
    public static native void collect();

    /** Prints the line that scripts wait for before a checkpoint. */
    static native void announce();

    /** Takes what follows {@code -javaagent:}, and returns whether the agent has started. */
    static native boolean loadAgent(String agent);

    /** Writes a heap dump to the working directory. */
    static native void dumpHeap();

    /** Writes a line of {@code -Xlog:crac} that says how long a phase of the restore took. */
    static native void logPhase(String name);

    /** Waits until a copy has all of its memory, and what loaded it has left no descriptor or process. */
    static native void awaitMemory();

    /** Describes a thread that is loading a native library, if that stands in the way of an image. Otherwise null. */
    static native String findLibraryLoad();

    /** The text that {@code JDK.restore} was given as entropy, or nothing. */
    static native byte[] givenEntropy();

    /** What the latest restore says about files and inputs. It is there before any thread runs. */
    public static Message earlyFields() {
        return new Message(encodedEarlyFields());
    }

    private static native byte[] encodedEarlyFields();

    /**
     * The classes on this thread's stack, from the caller's on. The last is the first that is not the JDK's, or
     * that is being initialized.
     */
    public static native Class<?>[] callers();

    /** The name of the last of those. A hidden class, such as that of a method reference, loses the suffix that varies. */
    public static String nameOfLast(Class<?>[] callers) {
        String name = callers[callers.length - 1].getName();
        int suffix = name.indexOf('/');
        return suffix < 0 ? name : name.substring(0, suffix);
    }

    /** Ends the restore of a copy whose inputs differ. If any is unread, the copy is refused, and this does not return. */
    public static void settleDifferences(Message unread) {
        settleDifferences(unread.encoded());
    }

    private static native void settleDifferences(byte[] unread);

    /** For a seed that a generator is being given: one of the {@code SEED_} constants of {@link Protocol}. */
    public static native int seedOrigin();

    /** The classes whose names end with one of these after a dot, and whose initialization has begun. */
    public static Class<?>[] findClasses(List<String> endings) {
        Message watched = new Message();
        watch(watched, endings);
        return findClasses(watched.encoded());
    }

    private static native Class<?>[] findClasses(byte[] watched);

    /** With such fields and no adapters, a checkpoint is only taken while there is no such class. */
    static void watch(Message fields, List<String> endings) {
        for (String ending : endings) {
            fields.add(Key.WATCHED_CLASS, ending.replace('.', '/'));
        }
    }

    /** All objects of these classes and their subclasses. Some may be garbage. */
    public static native Object[] findInstances(Class<?>[] classes);

    /**
     * Suspends the other threads, unless one is in a place that does not allow it. They go on by themselves after
     * ten seconds, and then no checkpoint is taken.
     */
    public static native boolean holdThreads();

    /** Lets them go on. */
    public static native void releaseThreads();

    /** Makes compiled code read a static final field each time, so that it may be changed. */
    public static native void unfold(Class<?> holder, long offset);

    /** Tells whoever trains the image that the callbacks have run. */
    static native void reportReady();

    /** Whether the engine itself leaves the process and its descriptors as they are. */
    static native boolean isCallbacksOnly();

    /**
     * Collects, stops the world and runs the engine. Returns an encoded
     * {@link Message}: in this process unless the checkpoint ends it, and once
     * more in every copy.
     *
     * @param claims three numbers for each descriptor that is not the VM's own:
     *        its number, its inode, and the ordinal of its {@link Fate}
     * @param options the request, as an encoded message
     * @param client the jcmd connection that waits for the answer
     * @param adapters what the VM calls on both sides of the safepoint, or null
     */
    static native byte[] checkpoint(long[] claims, byte[] options, int client, Adapters adapters);

    /** Answers and closes a jcmd connection. */
    static native void reply(int client, boolean success, byte[] text);

    /** Runs a diagnostic command, with its output on stdout. */
    static native void execute(String command);
}
