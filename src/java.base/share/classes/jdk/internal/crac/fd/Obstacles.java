// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

import sun.nio.ch.SelChImpl;

/** Turns refusals into exceptions that name the thing, the cause and the way out. */
final class Obstacles {
    private Obstacles() { }

    static List<DescriptorException> of(List<Decision> decisions) {
        Set<Integer> listeningPorts = new HashSet<>();
        Set<Integer> refused = new HashSet<>();
        for (Decision decision : decisions) {
            Endpoints socket = decision.descriptor().socket();
            if (socket != null && socket.listening() && socket.local() != null) {
                listeningPorts.add(socket.local().getPort());
            }
            if (decision.refuses()) {
                refused.add(decision.descriptor().fd());
            }
        }
        List<DescriptorException> obstacles = new ArrayList<>();
        Set<Owner> selectors = new HashSet<>();
        for (Decision decision : decisions) {
            Descriptor d = decision.descriptor();
            if (decision.refuses()) {
                obstacles.add(refusal(decision, listeningPorts));
            } else if (d.owner() != null && d.owner().object() instanceof Selector selector
                       && selectors.add(d.owner())) {
                Set<Integer> busy = registered(selector);
                busy.retainAll(refused);
                if (!busy.isEmpty()) {
                    obstacles.add(new BusySelectorException("A selector, " + d + ", has keys for the refused"
                        + " descriptors " + busy + ". It needs no rule once they are closed or allowed.",
                        d.owner().origin()));
                }
            }
        }
        return obstacles;
    }

    private static Set<Integer> registered(Selector selector) {
        Set<Integer> fds = new TreeSet<>();
        try {
            for (SelectionKey key : selector.keys()) {
                if (key.isValid() && key.channel() instanceof SelChImpl channel) {
                    fds.add(channel.getFDVal());
                }
            }
        } catch (ClosedSelectorException e) {
            fds.clear();
        }
        return fds;
    }

    private static DescriptorException refusal(Decision decision, Set<Integer> listeningPorts) {
        Descriptor d = decision.descriptor();
        StringBuilder text = new StringBuilder("is open, and ").append(decision.reason()).append(".\n");
        if (d.owner() != null && d.owner().origin() == null) {
            text.append("To see where it was opened, start with -D" + Owner.STACKS_PROPERTY + "=true.\n");
        } else if (d.owner() == null) {
            text.append("If it is inherited and unused, start with -XX:CRaCIgnoredFileDescriptors=")
                .append(d.fd()).append(".\n");
        }
        text.append("Close it in a Resource, or put this ")
            .append(decision.rule() == null ? "in the file that -D" + Policy.PROPERTY + " names" : "before that rule")
            .append(":\n").append(Suggestion.ruleFor(d, listeningPorts));
        return about(d, text.toString());
    }

    /** An exception of the class that suits the descriptor. */
    static DescriptorException about(Descriptor d, String predicate) {
        String message = d + " " + predicate;
        Throwable origin = d.owner() == null ? null : d.owner().origin();
        return d.socket() != null ? new CheckpointOpenSocketException(message, origin)
            : d.isFile() ? new CheckpointOpenFileException(message, origin)
            : new CheckpointOpenResourceException(message, origin);
    }
}
