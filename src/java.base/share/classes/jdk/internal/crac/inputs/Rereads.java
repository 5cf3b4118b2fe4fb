// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Epoch;
import jdk.internal.crac.Input;
import jdk.internal.crac.Key;
import jdk.internal.crac.Message;
import jdk.internal.crac.Protocol;
import jdk.internal.crac.fd.Owners;

/**
 * Tells the inputs that a tool reads in each run from those that it may have kept. The warm-up notes who reads each,
 * and how. The copy that proves the image runs the same again, and strikes out what it repeats. An input of which
 * nothing is left is not compared. The hooks run before the module system is up, so they use no lambdas.
 */
public final class Rereads {
    /** Whether this JVM is the warm-up of a tool, or a copy of that. */
    public static final boolean ENABLED = Owners.ENABLED && CracVM.toolRuns() > 0;

    /** After a class, the name of the input that stands for making a path absolute, or asking for the working directory. */
    private static final String RESOLVED = " has asked for the working directory only once";

    private enum Phase { FIRST_RUN, LATER_RUN, PROOF, OFF }

    // By the kind of an input and its name: how it was read, and by whom.
    private static final Map<String, Set<String>> READS = ENABLED ? new ConcurrentHashMap<>() : null;
    private static volatile Phase phase = Phase.FIRST_RUN;
    private static volatile String directory;

    private Rereads() { }

    /** Runs before the main class is initialized. */
    public static void begin() {
        directory = FileInputs.keyOf("");
    }

    /** What a later run of the warm-up is the first to read depends on the outputs of the earlier ones. */
    public static void endRun() {
        phase = Phase.LATER_RUN;
    }

    /** Runs before the checkpoint. */
    public static void stop() {
        phase = Phase.OFF;
    }

    /** Runs in the copy that proves the image. */
    public static void beginProof() {
        begin();
        phase = Phase.PROOF;
    }

    /** Whether this is a tool's copy, which takes no checkpoint and so needs to record nothing. */
    static boolean isRun() {
        return ENABLED && Epoch.isCopy();
    }

    static boolean isOn() {
        return ENABLED && phase != Phase.OFF;
    }

    /** Runs when a relative path is made absolute. */
    public static void resolving() {
        if (ENABLED && directory != null) {
            note(Input.DIRECTORY, RESOLVED, Input.DIRECTORY);
        }
    }

    static void noteSetting(Input kind, String name) {
        if (isOn()) {
            note(kind, name, kind);
            if (kind == Input.PROPERTY ? name.equals("user.dir") : name.equals("PWD")) {
                resolving();
            }
        }
    }

    /** The path is absolute. The proof runs in another directory. */
    static void noteFile(Input how, String path) {
        String here = directory;
        boolean isHere = here != null && path.startsWith(here) && (path.length() == here.length() || path.charAt(here.length()) == '/');
        note(Input.READ, isHere ? ".".concat(path.substring(here.length())) : path, how == Input.NOT_FOUND ? Input.FOUND : how);
    }

    private static void note(Input kind, String name, Input how) {
        Phase now = phase;
        Reader reader = now != Phase.OFF ? new Reader() : null;
        if (reader == null || !reader.counts()) {
            return;
        }
        String key = kind.ordinal() + " " + (kind == Input.DIRECTORY ? reader.name() : "") + name;
        String read = how.ordinal() + (CracVM.isInitializing() ? "!" : " ") + reader.name();
        if (now != Phase.PROOF && READS.size() < Protocol.MAX_INPUTS) {
            READS.putIfAbsent(key, ConcurrentHashMap.newKeySet());
        }
        Set<String> reads = READS.get(key);
        if (reads != null && now == Phase.FIRST_RUN) {
            reads.add(read);
        } else if (reads != null && now == Phase.PROOF) {
            reads.remove(read);
        }
    }

    /** Adds the inputs that only the proof can strike out. */
    static void describe(Message fields) {
        String start = Input.DIRECTORY.ordinal() + " ";
        for (String key : ENABLED ? READS.keySet() : Set.<String>of()) {
            if (key.startsWith(start)) {
                Inputs.addRemark(fields, Input.DIRECTORY, key.substring(start.length()));
            }
        }
    }

    /** Adds the inputs that the proof has read again. */
    public static void report(Message report) {
        for (Map.Entry<String, Set<String>> input : READS.entrySet()) {
            if (input.getValue().isEmpty() && input.getKey().indexOf('\0') < 0) {
                report.add(Key.REREAD, input.getKey());
            }
        }
    }

    /** Whether a real path is in the directory that a tool was started in, and so is the user's. */
    public static boolean isInDirectory(String real) {
        String here = ENABLED ? directory : null;
        return here != null && real.startsWith(here.concat("/"));
    }
}
