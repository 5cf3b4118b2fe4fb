// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.BindException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import jdk.internal.crac.fd.DescriptorPlan;

/** What the flags ask for when a checkpoint is refused, or a restore has failed. */
final class Failures {
    // Shutdown hooks may wait for what has not come back.
    private static final int EXIT_PATIENCE_SECONDS = 10;

    private static final String EXIT_FLAG = "CRaCExitOnRestoreFailure";

    private Failures() { }

    static void examineRefusal(Attempt attempt) {
        if (CracVM.isOn("CRaCHeapDumpOnCheckpointException")) {
            CracVM.dumpHeap();
        }
        if (!CracVM.isOn("CRaCPauseOnCheckpointError")) {
            return;
        }
        File file = new File("vm.paused." + ProcessHandle.current().pid()).getAbsoluteFile();
        try {
            file.createNewFile();
        } catch (IOException e) {
            System.err.println("Warning: not pausing, since " + file + " cannot be created: " + e.getMessage());
            return;
        }
        System.err.println(Client.report(attempt) + "The checkpoint is paused. Remove " + file + " to go on.");
        while (file.exists()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
        }
    }

    /** Whether a failure ends a copy. By default it does if no code of the application has asked, and could catch it. */
    static boolean endCopy(Attempt attempt) {
        if (CracVM.isGiven(EXIT_FLAG)) {
            return CracVM.isOn(EXIT_FLAG);
        }
        // The command that resumes a held JVM hears of its failures.
        boolean isHeard = attempt.isCallbacksOnly() && attempt.client().connection() != Client.NONE;
        return attempt.client().isCommand() && !isHeard;
    }

    /** Returns unless the copy is to end. The original had that many listeners. */
    static void endFailedCopy(Attempt attempt, int listeners) {
        if (attempt.restoreFailures().isEmpty()) {
            return;
        }
        boolean fatal = endCopy(attempt) || CracVM.toolRuns() > 0;
        for (Throwable failure : attempt.restoreFailures()) {
            fatal |= attempt.isAutomatic() && lacksPort(failure, Collections.newSetFromMap(new IdentityHashMap<>()));
        }
        // A native transport has exceptions of its own.
        if (fatal || (attempt.isAutomatic() && DescriptorPlan.listeners().size() < listeners)) {
            exit(attempt);
        }
    }

    /** The first problem, and how many follow. */
    static String inOneLine(List<Throwable> problems) {
        Throwable first = problems.getFirst();
        String text = first.getMessage() == null || first.getCause() != null ? first.toString() : first.getMessage();
        String more = problems.size() > 1 ? " (and " + (problems.size() - 1) + " more)" : "";
        return text.lines().findFirst().orElse("") + more;
    }

    /** On the process's own stderr, which an application may have replaced {@code System.err} by a log for. */
    static void tellUser(String line) {
        try {
            new FileOutputStream(FileDescriptor.err).write((line + "\n").getBytes(Message.ENCODING));
        } catch (IOException _) {
            // Then nobody listens.
        }
    }

    static void exit(Attempt attempt) {
        CracVM.giveBack("its copy has failed: " + inOneLine(attempt.restoreFailures()));
        attempt.client().printLastFailures(attempt);
        attempt.client().answer(attempt);
        Thread.ofPlatform().name("CRaC Exit").daemon().start(() -> {
            try {
                TimeUnit.SECONDS.sleep(EXIT_PATIENCE_SECONDS);
            } catch (InterruptedException _) {
                // Then the time is up now.
            }
            Runtime.getRuntime().halt(1);
        });
        System.exit(1);
    }

    private static boolean lacksPort(Throwable failure, Set<Throwable> seen) {
        if (failure == null || !seen.add(failure)) {
            return false;
        }
        boolean lacks = failure instanceof BindException || lacksPort(failure.getCause(), seen);
        for (Throwable suppressed : failure.getSuppressed()) {
            lacks |= lacksPort(suppressed, seen);
        }
        return lacks;
    }
}
