// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package sun.security.ssl;

import java.util.Map;

import jdk.internal.crac.Attempt;
import jdk.internal.crac.Checkpointer;
import jdk.internal.crac.Epoch;
import jdk.internal.crac.Participant;
import sun.security.util.Cache;

/**
 * Empties a session context: before a checkpoint, to keep its secrets out of
 * the image, and again on first use in a copy, because handshakes go on between
 * the callback and the image.
 */
final class SessionPurger implements Participant {
    private final SSLSessionContextImpl context;
    private final Cache<?, ?> sessionsById;
    private final Cache<?, ?> sessionsByPeer;
    private final Map<?, ?> ticketKeys;
    private volatile int epoch = Epoch.current();

    private SessionPurger(SSLSessionContextImpl context, Cache<?, ?> sessionsById, Cache<?, ?> sessionsByPeer,
                          Map<?, ?> ticketKeys) {
        this.context = context;
        this.sessionsById = sessionsById;
        this.sessionsByPeer = sessionsByPeer;
        this.ticketKeys = ticketKeys;
    }

    /** The context must hold on to the result. */
    static SessionPurger register(SSLSessionContextImpl context, Cache<?, ?> sessionsById,
                                  Cache<?, ?> sessionsByPeer, Map<?, ?> ticketKeys) {
        SessionPurger purger = new SessionPurger(context, sessionsById, sessionsByPeer, ticketKeys);
        Checkpointer.register(purger);
        return purger;
    }

    @Override
    public void beforeCheckpoint(Attempt attempt) {
        if (!attempt.isDryRun()) {
            purge();
        }
    }

    void purgeIfCopied() {
        if (Epoch.isCopy() && epoch != Epoch.current()) {
            synchronized (context) {
                int now = Epoch.current();
                if (epoch != now) {
                    purge();
                    epoch = now;
                }
            }
        }
    }

    // Ticket keys are made under the context's monitor. They are dropped and not
    // wiped: a handshake that holds one would encrypt its ticket with zeros.
    private void purge() {
        synchronized (context) {
            sessionsById.clear();
            sessionsByPeer.clear();
            if (!ticketKeys.isEmpty()) { // a client's map is immutable
                ticketKeys.clear();
            }
        }
    }
}
