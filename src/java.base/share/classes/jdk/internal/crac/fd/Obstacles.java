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
        Suggestion suggestion = new Suggestion(decisions);
        List<Descriptor> all = decisions.stream().map(Decision::descriptor).toList();
        Set<Integer> refused = new HashSet<>();
        for (Decision decision : decisions) {
            if (decision.refuses()) {
                refused.add(decision.descriptor().fd());
            }
        }
        List<DescriptorException> obstacles = new ArrayList<>();
        Set<Owner> selectors = new HashSet<>();
        for (Decision decision : decisions) {
            Descriptor d = decision.descriptor();
            if (decision.refuses()) {
                obstacles.add(refusal(decision, suggestion, all));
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

    private static DescriptorException refusal(Decision decision, Suggestion suggestion, List<Descriptor> all) {
        Descriptor d = decision.descriptor();
        if (d.isRing()) {
            return about(d, "is open, and no image can hold an io_uring, so no rule helps.\n"
                            + "Close it in a Resource, or have its library use epoll.");
        }
        StringBuilder text = new StringBuilder("is open, and ").append(decision.reason()).append(".\n");
        Decision automatic = Automatic.decide(d, all);
        if (decision.rule() == null && !automatic.refuses()) {
            text.append("With -XX:CRaCResources=auto, or resources=auto of JDK.checkpoint, it is ")
                .append(automatic.outcome()).append(" in each copy.\n");
        }
        if (d.owner() != null && d.owner().origin() == null) {
            text.append("To see where it was opened, start with -D" + Owner.STACKS_PROPERTY + "=true.\n");
        } else if (d.owner() == null) {
            text.append("If it is inherited and unused, start with -XX:CRaCIgnoredFileDescriptors=")
                .append(d.fd()).append(".\n");
        }
        if (d.isWritableFile() && !d.isAppending() && !d.deleted()) {
            text.append("If it is a text log, the action append goes on at its end.\n");
        }
        text.append("Close it in a Resource, or put this ")
            .append(decision.rule() == null ? "in the file that -D" + Policy.PROPERTY + " names" : "before that rule")
            .append(":\n").append(suggestion.ruleFor(d));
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
