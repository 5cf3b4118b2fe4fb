// SPDX-License-Identifier: GPL-2.0-only

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import jdk.internal.crac.Epoch;
import shaded.acme.Counter;

/** Uses the library all through a checkpoint, on threads of both kinds. */
public final class Counting {
    private Counting() { }

    public static void main(String[] args) throws Exception {
        Counter counter = new Counter();
        CompletableFuture<String> platform = spin(Thread.ofPlatform(), counter);
        CompletableFuture<String> virtual = spin(Thread.ofVirtual(), counter);
        Desk.serve(words -> switch (words[0]) {
            case "work" -> Thread.ofVirtual().name("worker").start(() -> counter.work(TimeUnit.SECONDS.toNanos(Long.parseLong(words[1]))));
            case "now" -> counter.isRenewed();
            default -> platform.get() + " " + virtual.get();
        });
    }

    /** Yields what the thread sees first in a copy. */
    private static CompletableFuture<String> spin(Thread.Builder thread, Counter counter) {
        CompletableFuture<String> first = new CompletableFuture<>();
        thread.start(() -> {
            for (long turns = 0; !Epoch.isCopy(); turns++) {
                look(counter);
                if (turns > 200_000) {
                    LockSupport.parkNanos(20_000);
                }
            }
            first.complete(look(counter));
        });
        return first;
    }

    private static String look(Counter counter) {
        return counter.isRenewed() + " " + Counter.process();
    }
}
