// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac;

/**
 * A resource that passes its notifications on to other resources.
 *
 * @param <R> the type of the resources that can be registered
 * @since 25
 */
public abstract class Context<R extends Resource> implements Resource {
    /** Constructor for subclasses. */
    protected Context() { }

    /**
     * {@return the global context}
     *
     * @see Core#getGlobalContext()
     */
    public static Context<Resource> getGlobalContext() {
        return Core.getGlobalContext();
    }

    /**
     * Notifies the registered resources of a checkpoint.
     *
     * @param context the context that this context is registered with
     * @throws CheckpointException with what the resources threw as its suppressed exceptions
     */
    @Override
    public abstract void beforeCheckpoint(Context<? extends Resource> context) throws CheckpointException;

    /**
     * Notifies the registered resources of a restore.
     *
     * @param context the context that this context is registered with
     * @throws RestoreException with what the resources threw as its suppressed exceptions
     */
    @Override
    public abstract void afterRestore(Context<? extends Resource> context) throws RestoreException;

    /**
     * Registers a resource.
     *
     * @param resource the resource
     * @throws NullPointerException if {@code resource} is null
     */
    public abstract void register(R resource);
}
