// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.Arrays;

import jdk.internal.util.StaticProperty;

/**
 * The programs that work on the cache for {@link StartCache}. Unlike a {@code Process}, they leave no thread
 * and no input in the image. Each returns what it has printed, which is nothing if all is well.
 */
final class CacheHelper {
    /** A descriptor with the variables for the store, which no image may hold, or -1. */
    private static volatile int variables = -1;

    private CacheHelper() { }

    static void keepVariables(Message miss) {
        variables = miss.get(Key.CLOSE).isEmpty() ? -1 : Integer.parseInt(miss.get(Key.CLOSE));
    }

    static boolean owns(int fd) {
        return fd == variables || fd == lock();
    }

    static void closeVariables() {
        close(variables);
        variables = -1;
    }

    static String runEngine(String command, Message message) {
        return run("lib/cracengine", command, "0", message);
    }

    static String warmUp(Message message) {
        return run("bin/jcrac", "cache", Protocol.WARM_UP_VERB, message);
    }

    private static String run(String program, String first, String second, Message message) {
        String words = String.join("\0", StaticProperty.javaHome() + "/" + program, first, second, "");
        byte[] fields = message.encoded();
        return new String(run(words.getBytes(Message.ENCODING), Arrays.copyOf(fields, fields.length + 1)), Message.ENCODING).strip();
    }

    /** The command has three words, each with a zero byte after it. */
    private static native byte[] run(byte[] command, byte[] message);

    /** The descriptor that a program has sent, or -1. While it is open, no other start writes an image. */
    private static native int lock();

    static native void unlock();

    private static native void close(int fd);
}
