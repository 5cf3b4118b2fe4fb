// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

import jdk.internal.crac.inputs.Differences;

/**
 * Resources in the order of their registration, and the rules by which they
 * are notified. They are held weakly, and strongly from the first callback to
 * the last. They are tracked by identity, because the {@code org.crac} facade
 * registers proxies whose {@code hashCode} and {@code equals} throw.
 *
 * @param <R> the type of the resources
 */
public abstract class ResourceList<R> implements Participant {
    private final LinkedHashSet<Entry<R>> entries = new LinkedHashSet<>();
    private final ReferenceQueue<R> collected = new ReferenceQueue<>();
    private List<Held<R>> notified = List.of();

    protected ResourceList() { }

    protected abstract void notifyCheckpoint(R resource, Attempt attempt) throws Exception;

    protected abstract void notifyRestore(R resource, Attempt attempt) throws Exception;

    /** Adds a resource as the newest. One added during a checkpoint joins the next. */
    public final synchronized void add(R resource) {
        for (Reference<? extends R> dead; (dead = collected.poll()) != null; ) {
            entries.remove(dead);
        }
        entries.addLast(new Entry<>(resource, collected));
    }

    private synchronized List<Held<R>> snapshot() {
        List<Held<R>> resources = new ArrayList<>(entries.size());
        for (Entry<R> entry : entries) {
            R resource = entry.get();
            if (resource != null) {
                resources.add(new Held<>(resource, entry.loader.get()));
            }
        }
        return resources;
    }

    /** During a checkpoint: whether any resource takes part, in this list or in one that it holds. */
    final boolean hasResources() {
        for (Held<R> held : notified) {
            if (!(held.resource instanceof ResourceList<?> inner) || inner.hasResources()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public final void beforeCheckpoint(Attempt attempt) {
        notified = snapshot();
        for (Held<R> held : notified.reversed()) {
            notify(held, attempt, true);
        }
    }

    @Override
    public final void afterRestore(Attempt attempt) {
        for (Held<R> held : notified) {
            int failures = attempt.restoreFailures().size();
            notify(held, attempt, false);
            Differences.callbackEnded(attempt.restoreFailures().size() == failures);
        }
        notified = List.of();
    }

    private void notify(Held<R> held, Attempt attempt, boolean isBefore) {
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        boolean changesLoader = held.loader != null && held.loader != own;
        try {
            if (changesLoader) {
                thread.setContextClassLoader(held.loader);
            }
            if (isBefore) {
                notifyCheckpoint(held.resource, attempt);
            } else {
                notifyRestore(held.resource, attempt);
            }
        } catch (Throwable t) {
            attempt.fail(t);
        } finally {
            if (thread.getContextClassLoader() != own) {
                thread.setContextClassLoader(own);
            }
        }
    }

    /** @param loader the context class loader of the thread that registered it, or null */
    private record Held<R>(R resource, ClassLoader loader) { }

    private static final class Entry<R> extends WeakReference<R> {
        private final int hash;
        private final WeakReference<ClassLoader> loader = new WeakReference<>(Thread.currentThread().getContextClassLoader());

        Entry(R resource, ReferenceQueue<R> queue) {
            super(resource, queue);
            hash = System.identityHashCode(resource);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            if (other == this) {
                return true;
            }
            R resource = get();
            return resource != null && other instanceof Entry<?> entry && entry.get() == resource;
        }
    }
}
