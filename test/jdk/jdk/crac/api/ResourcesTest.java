// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The order of the callbacks, and what happens when they fail
 * @library /test/lib
 * @run driver ResourcesTest
 */

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

import jdk.crac.CheckpointException;
import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;
import jdk.crac.RestoreException;
import jdk.crac.management.CRaCMXBean;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class ResourcesTest {
    public static void main(String[] args) throws Exception {
        for (String scenario : List.of("order", "refusal", "failed restore", "last thread")) {
            String image = scenario.replace(' ', '-');
            Launch.checkpointTo(image).main(App.class, scenario).run(Jvm.CHECKPOINTED);
            Check.contains(Launch.restoreFrom(image).run(0), "PASSED");
        }
        Check.contains(Launch.checkpointTo("none").options("-XX:CRaCEngine=sim").main(App.class, "queue").run(0), "PASSED");
        Check.contains(Launch.java().main(App.class, "unconfigured").run(0), "PASSED");
    }

    interface Action {
        void run() throws Exception;
    }

    static final Action NOTHING = () -> { };
    static final List<String> events = Collections.synchronizedList(new ArrayList<>());

    /** Like the proxies of the org.crac facade, it cannot be hashed, compared or printed. */
    record Named(String name, Action before, Action after) implements Resource {
        static Named register(String name, Action before, Action after) {
            Named resource = new Named(name, before, after);
            Context.getGlobalContext().register(resource);
            return resource;
        }

        @Override
        public void beforeCheckpoint(Context<? extends Resource> context) throws Exception {
            Check.that(context == Core.getGlobalContext(), "the global context");
            events.add("before " + name);
            before.run();
        }

        @Override
        public void afterRestore(Context<? extends Resource> context) throws Exception {
            events.add("after " + name);
            after.run();
        }

        @Override
        public int hashCode() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean equals(Object other) {
            throw new UnsupportedOperationException();
        }

        @Override
        public String toString() {
            throw new UnsupportedOperationException();
        }
    }

    static class App {
        static final List<Object> kept = new ArrayList<>();

        public static void main(String[] args) throws Exception {
            switch (args[0]) {
                case "order" -> order();
                case "refusal" -> refusal();
                case "failed restore" -> failedRestore();
                case "queue" -> queue();
                case "unconfigured" -> unconfigured();
                default -> {
                    lastThread();
                    return;
                }
            }
            System.out.println("PASSED");
        }

        static List<String> reasons(Class<? extends Exception> type, Action action) {
            try {
                action.run();
            } catch (Exception e) {
                Check.equal(type, e.getClass());
                return Stream.of(e.getSuppressed()).map(Throwable::getMessage).toList();
            }
            throw new AssertionError("Expected: " + type);
        }

        static Action raise(Exception exception, Exception... suppressed) {
            Stream.of(suppressed).forEach(exception::addSuppressed);
            return () -> {
                throw exception;
            };
        }

        static void order() throws Exception {
            Thread requester = Thread.currentThread();
            Action onRequester = () -> Check.equal(requester, Thread.currentThread());
            kept.add(Named.register("a", onRequester, onRequester));
            Reference<Named> forgotten = new WeakReference<>(Named.register("forgotten", NOTHING, NOTHING));
            kept.add(Named.register("dropped", NOTHING, NOTHING));
            kept.add(Named.register("b", () -> {
                kept.set(1, Named.register("late", NOTHING, NOTHING));
                System.gc();
            }, NOTHING));
            while (!forgotten.refersTo(null)) {
                System.gc();
            }

            CRaCMXBean bean = ManagementFactory.getPlatformMXBean(CRaCMXBean.class);
            Check.equal(CRaCMXBean.getCRaCMXBean(), bean);
            Check.equal("jdk.management:type=CRaC", bean.getObjectName().toString());
            Check.equal(List.of(-1L, -1L), List.of(bean.getRestoreTime(), bean.getUptimeSinceRestore()));
            bean.checkpointRestore();
            Check.equal(List.of("before b", "before dropped", "before a", "after a", "after dropped", "after b"), events);
            long uptime = bean.getUptimeSinceRestore();
            Check.that(uptime >= 0 && bean.getRestoreTime() + uptime <= System.currentTimeMillis() + 2, "a restore time");
        }

        static void refusal() throws Exception {
            kept.add(Named.register("nested", raise(new CheckpointException(), new Exception("one"), new Exception("two")), NOTHING));
            kept.add(Named.register("fine", NOTHING, NOTHING));
            kept.add(Named.register("interrupted", raise(new InterruptedException("stop")), NOTHING));
            kept.add(Named.register("reentrant", Core::checkpointRestore, NOTHING));

            List<String> reasons = reasons(CheckpointException.class, Core::checkpointRestore);
            Check.contains(reasons.getFirst(), "inside a callback");
            Check.equal(List.of("stop", "one", "two"), reasons.subList(1, reasons.size()));
            Check.that(Thread.interrupted(), "the interrupt status");
            Check.equal(List.of("after nested", "after fine", "after interrupted", "after reentrant"), events.subList(4, 8));

            kept.clear();
            System.gc();
            Core.checkpointRestore();
        }

        static void failedRestore() {
            kept.add(Named.register("a", NOTHING, raise(new RestoreException(), new Exception("one"))));
            kept.add(Named.register("b", NOTHING, raise(new IllegalStateException("two"))));
            Check.equal(List.of("one", "two"), reasons(RestoreException.class, Core::checkpointRestore));
        }

        static void lastThread() throws Exception {
            Thread main = Thread.currentThread();
            CountDownLatch stop = new CountDownLatch(1);
            kept.add(Named.register("stops main", () -> {
                stop.countDown();
                main.join();
            }, () -> System.out.println("PASSED")));
            Thread.startVirtualThread(() -> reasons(null, () -> {
                Core.checkpointRestore();
                new CountDownLatch(1).await();
            }));
            stop.await();
        }

        static void queue() throws Exception {
            kept.add(Named.register("a", NOTHING, NOTHING));
            List<Thread> threads = Stream.generate(() -> Thread.ofPlatform().start(() -> {
                try {
                    Core.checkpointRestore();
                } catch (CheckpointException | RestoreException e) {
                    events.add(e.toString());
                }
            })).limit(3).toList();
            for (Thread thread : threads) {
                thread.join();
            }
            Check.equal(List.of("before a", "after a", "before a", "after a", "before a", "after a"), events);
        }

        static void unconfigured() {
            kept.add(Named.register("a", NOTHING, NOTHING));
            Check.contains(reasons(CheckpointException.class, Core::checkpointRestore).getFirst(), "CRaCCheckpointTo");
            Check.equal(List.of(), events);
            reasons(NullPointerException.class, () -> Core.getGlobalContext().register(null));
        }
    }
}
