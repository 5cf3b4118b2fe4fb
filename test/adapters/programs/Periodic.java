// SPDX-License-Identifier: GPL-2.0-only

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

import io.vertx.core.Vertx;

/** Has a job of Vert.x that runs every hour. */
public final class Periodic {
    private Periodic() { }

    public static void main(String[] args) throws Exception {
        AtomicInteger runs = new AtomicInteger();
        Vertx vertx = Vertx.vertx();
        var context = vertx.getOrCreateContext();
        context.runOnContext(_ -> vertx.setPeriodic(3_600_000, _ -> runs.incrementAndGet()));
        Desk.serve(_ -> {
            CompletableFuture<Integer> count = new CompletableFuture<>();
            context.runOnContext(_ -> vertx.setTimer(50, _ -> count.complete(runs.get())));
            return count.get();
        });
    }
}
