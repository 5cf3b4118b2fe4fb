// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

import jdk.internal.crac.Attempt;
import jdk.internal.crac.Checkpointer;
import jdk.internal.crac.Participant;

/** Closes the connections that the JDK's HTTP clients keep for later requests. */
public final class IdleConnections implements Participant {
    /** A cache of connections. */
    public interface Pool {
        /** Closes the idle connections whose sockets pass the test. */
        void closeIdle(Predicate<Socket> closable);
    }

    private static final List<WeakReference<Pool>> POOLS = new ArrayList<>();
    private static final IdleConnections PARTICIPANT = new IdleConnections();

    static {
        if (Owners.ENABLED) {
            Checkpointer.register(PARTICIPANT);
        }
    }

    private IdleConnections() { }

    /** Registers a pool, which is held weakly, and returns it. */
    public static Pool register(Pool pool) {
        if (Owners.ENABLED) {
            synchronized (POOLS) {
                POOLS.removeIf(entry -> entry.refersTo(null));
                POOLS.add(new WeakReference<>(pool));
            }
        }
        return pool;
    }

    @Override
    public void beforeCheckpoint(Attempt attempt) {
        close(Policy.load(attempt));
    }

    /** Closes every idle connection but those that an {@code error} rule wants to hear of. */
    static void close(Policy policy) {
        List<WeakReference<Pool>> pools;
        synchronized (POOLS) {
            pools = List.copyOf(POOLS);
        }
        for (WeakReference<Pool> entry : pools) {
            Pool pool = entry.get();
            if (pool != null) {
                pool.closeIdle(socket -> !isForbidden(socket, policy));
            }
        }
    }

    private static boolean isForbidden(Socket socket, Policy policy) {
        if (socket == null || !(socket.getLocalSocketAddress() instanceof InetSocketAddress local)
            || !(socket.getRemoteSocketAddress() instanceof InetSocketAddress remote)) {
            return false;
        }
        Rule rule = policy.ruleFor(new Descriptor(-1, -1, NativeDescriptors.SOCKET | NativeDescriptors.TCP, "", false,
                                                  new Endpoints(Endpoints.Family.IP, false, local, remote, null, null),
                                                  new Owner(socket, null, null, Owner.Role.APPLICATION)));
        return rule != null && rule.action() == Rule.Action.ERROR;
    }
}
