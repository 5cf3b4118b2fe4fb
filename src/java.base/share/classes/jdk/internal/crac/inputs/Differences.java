// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Epoch;
import jdk.internal.crac.Input;
import jdk.internal.crac.Key;
import jdk.internal.crac.Message;
import jdk.internal.crac.Protocol;
import jdk.internal.crac.fd.Owners;

/**
 * The inputs that differ in this copy, and that its callbacks have yet to read again. Until they have, it serves no
 * client, since it may still end or start anew.
 */
public final class Differences {
    // A callback may wait for an answer from its own server.
    private static final long PATIENCE_NANOS = 60_000_000_000L;

    // A record's own equals would need method handles.
    private record Difference(Input kind, String name, String field) {
        @Override
        public boolean equals(Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return field.hashCode();
        }
    }

    // The lock of the class guards these three.
    private static final List<Difference> UNREAD = new ArrayList<>();
    // By the callback that is running, which has yet to make use of them.
    private static final List<Difference> JUST_READ = new ArrayList<>();
    private static boolean hasAny;

    private static volatile int epoch;
    private static volatile boolean isWaiting;
    private static volatile Thread callbackThread;

    private Differences() { }

    private static boolean areUnread() {
        if (Epoch.isCopy() && epoch != Epoch.current()) {
            follow();
        }
        return isWaiting;
    }

    private static synchronized void follow() {
        if (epoch != Epoch.current()) {
            for (String field : CracVM.earlyFields().all(Key.DIFFERENCE)) {
                String[] words = Protocol.split(field, Protocol.NUMBERED_FORMAT);
                UNREAD.add(new Difference(Input.values()[Integer.parseInt(words[0])], words[1], field));
            }
            hasAny = !UNREAD.isEmpty();
            isWaiting = hasAny;
            epoch = Epoch.current();
        }
    }

    /** From now on, what this thread reads is read again. */
    public static void beginCallbacks() {
        if (Owners.ENABLED && areUnread()) {
            callbackThread = Thread.currentThread();
        }
    }

    static void readAgain(Input kind, String name) {
        if (isWaiting && callbackThread == Thread.currentThread()) {
            strike(kind, name);
        }
    }

    private static synchronized void strike(Input kind, String name) {
        for (Difference difference : UNREAD) {
            boolean isPath = difference.kind != Input.VARIABLE && difference.kind != Input.PROPERTY;
            String awaited = isPath ? FileInputs.keyOf(difference.name) : difference.name;
            if (awaited.equals(name) && renews(kind, difference.kind) && new Reader().counts()) {
                JUST_READ.add(difference);
            }
        }
    }

    /** Runs after each callback. What one has read before it failed does not count. */
    public static void callbackEnded(boolean hasSucceeded) {
        if (isWaiting) {
            settleRead(hasSucceeded);
        }
    }

    private static synchronized void settleRead(boolean counts) {
        if (counts) {
            UNREAD.removeAll(JUST_READ);
        }
        JUST_READ.clear();
        isWaiting = !UNREAD.isEmpty();
        Differences.class.notifyAll();
    }

    private static boolean renews(Input now, Input then) {
        if (now == Input.VARIABLE || now == Input.PROPERTY || then == Input.VARIABLE || then == Input.PROPERTY) {
            return now == then;
        }
        // To see that a file is there tells nothing about its content.
        return now != Input.FOUND || then == Input.FOUND || then == Input.NOT_FOUND;
    }

    /** Returns only if all have been read again. */
    public static synchronized void endCallbacks() {
        callbackThread = null;
        if (hasAny) {
            hasAny = false;
            Message unread = new Message();
            for (Difference difference : UNREAD) {
                unread.add(Key.UNREAD, difference.field);
            }
            CracVM.settleDifferences(unread);
        }
    }

    /** Runs when a connection has been accepted, before the application gets it. */
    public static void holdClient() {
        if (Owners.ENABLED && areUnread() && callbackThread != Thread.currentThread()) {
            awaitCallbacks();
        }
    }

    private static synchronized void awaitCallbacks() {
        boolean isInterrupted = false;
        long end = System.nanoTime() + PATIENCE_NANOS;
        while (isWaiting && end - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedWait(Differences.class, end - System.nanoTime());
            } catch (InterruptedException e) {
                isInterrupted = true;
            }
        }
        if (isWaiting) {
            settleRead(true);
            endCallbacks();
        }
        if (isInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
