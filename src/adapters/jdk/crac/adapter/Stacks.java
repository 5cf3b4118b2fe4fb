// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

import jdk.internal.vm.ThreadContainer;
import jdk.internal.vm.ThreadContainers;

/** What the other threads are doing. */
final class Stacks {
    // The methods in which threads wait. A state would not do: one whose time is up counts as running while it is held.
    private static final Set<String> WAITS = Set.of("sleepNanos0", "park", "wait0", "parkNanos");

    private Map<Thread, StackTraceElement[]> all;

    /** Throws the refusal if one has a frame that fits, unless that thread waits and may. */
    void checkNone(Predicate<StackTraceElement> isInTheWay, boolean mayWait) {
        if (all == null) {
            all = new HashMap<>(Thread.getAllStackTraces());
            addVirtual(ThreadContainers.root());
            all.remove(Thread.currentThread());
        }
        all.forEach((thread, frames) -> {
            for (StackTraceElement frame : frames) {
                if (isInTheWay.test(frame) && !(mayWait && WAITS.contains(frames[0].getMethodName()))) {
                    throw Refusal.notYet("the thread \"" + thread.getName() + "\" is in " + frame.getClassName() + "." + frame.getMethodName());
                }
            }
        });
    }

    private static StackTraceElement[] stackOf(Live thread) {
        try {
            if (thread.get("carrierThread").isNull()) {
                return thread.call("tryGetStackTrace").as(StackTraceElement[].class);
            }
            return thread.call("getStackTrace0").as(StackTraceElement[].class);
        } catch (Exception e) {
            throw new InternalError(e);
        }
    }

    private void addVirtual(ThreadContainer container) {
        container.threads().filter(Thread::isVirtual).forEach(thread -> {
            // getStackTrace would wait for ever for one that is held while it parks or yields.
            StackTraceElement[] frames = stackOf(new Live(null, thread));
            if (frames == null) {
                throw Refusal.notYet("a virtual thread is about to run or to wait");
            }
            all.put(thread, frames);
        });
        container.children().forEach(this::addVirtual);
    }
}
