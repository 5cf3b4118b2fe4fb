// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

import jdk.internal.crac.random.CopyEntropy;

/** What an adapter has found of its library, and the changes that it plans. */
public final class Library {
    private final Adapter adapter;
    private final Findings findings;
    private final long plannedNanos = System.nanoTime();
    private final List<Runnable> changes = new ArrayList<>();
    private final List<Callable<?>> laterSteps = new ArrayList<>();

    Library(Adapter adapter, Findings findings) {
        this.adapter = adapter;
        this.findings = findings;
    }

    /** The objects of one of the adapter's {@linkplain Adapter#classes classes} and of its subclasses. Some may be closed. */
    public List<Live> instances(String className) {
        List<Live> instances = new ArrayList<>();
        for (Class<?> type : classes(className)) {
            for (Object object : findings.instances()) {
                if (type.isInstance(object)) {
                    instances.add(new Live(this, object));
                }
            }
        }
        return instances;
    }

    /** The static fields of such a class, once for each time that it is loaded. */
    public List<Live> statics(String className) {
        return classes(className).stream().map(type -> new Live(this, null, type)).toList();
    }

    private List<Class<?>> classes(String ending) {
        if (!adapter.classes().contains(ending)) {
            throw new IllegalArgumentException(ending + " is not among its classes");
        }
        return findings.classes(ending);
    }

    /**
     * Puts the checkpoint off while a thread is in one of these methods, or in any if none is named. The class
     * need not be one of the adapter's, and those nested in it count too.
     */
    public void notWhileIn(String className, String... methods) {
        List<String> names = List.of(methods);
        findings.stacks().checkNone(frame ->
            Names.isWithin(frame.getClassName(), className) && (names.isEmpty() || names.contains(frame.getMethodName())), false);
    }

    /** The same for a class that has a thread's loop: that thread may be there while it sleeps or waits. */
    public void notWhileWorking(String className) {
        findings.stacks().checkNone(frame -> Names.isWithin(frame.getClassName(), className), true);
    }

    /** For a function that a copy calls: secret bytes that no other copy has. It takes no lock, unlike a {@code SecureRandom}. */
    public byte[] randomBytes(int length) {
        return CopyEntropy.next(length);
    }

    /** The same as a number. */
    public long randomLong() {
        return ByteBuffer.wrap(randomBytes(Long.BYTES)).getLong();
    }

    /** The same as a UUID of version 4. */
    public UUID randomUuid() {
        return new UUID(randomLong() & ~0xF000L | 0x4000L, randomLong() >>> 2 | Long.MIN_VALUE);
    }

    /** For a function that a copy calls: the nanoseconds since the plan was made. */
    public long pauseNanos() {
        return System.nanoTime() - plannedNanos;
    }

    /** Has each copy do this while its other threads are held. It is not tried out, and must not wait for anything. */
    public void change(Runnable change) {
        changes.add(change);
    }

    /** Has each copy do this when its other threads run again, before the application's callbacks. */
    public void afterwards(Callable<?> step) {
        laterSteps.add(step);
    }

    /** All that a copy will run has then run once, with the other threads where they will be. */
    void write(Slot slot, Supplier<?> newValue) {
        Object sample = newValue.get();
        slot.check(sample);
        new Write(slot.standIn(), () -> sample).run();
        changes.add(new Write(slot, newValue));
    }

    private record Write(Slot slot, Supplier<?> value) implements Runnable {
        @Override
        public void run() {
            slot.write(value.get());
        }
    }

    Adapter adapter() {
        return adapter;
    }

    List<Runnable> changes() {
        return changes;
    }

    List<Callable<?>> laterSteps() {
        return laterSteps;
    }
}
