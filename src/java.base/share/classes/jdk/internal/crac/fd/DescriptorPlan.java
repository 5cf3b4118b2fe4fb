// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import jdk.internal.crac.Attempt;
import jdk.internal.crac.Claim;
import jdk.internal.crac.CracVM;
import jdk.internal.crac.Key;
import jdk.internal.crac.Message;
import jdk.internal.crac.Protocol;
import jdk.internal.crac.files.CodeSources;
import jdk.internal.crac.files.OwnFiles;

/** What becomes of every descriptor of the process at one checkpoint. */
public final class DescriptorPlan {
    // Many files are open for an instant only: the VM's cgroup files, a class
    // that is being loaded. So a refusal counts only when it outlasts these.
    private static final int MAX_PAUSES = 10;
    private static final long PAUSE_NANOS = 10_000_000;
    // Bounds for a thread that keeps opening what a rule matches.
    private static final int MAX_WARNINGS = 10;
    private static final int MAX_CLOSINGS = 10;

    private final List<Decision> decisions;
    private final List<String> looseMappings;

    private DescriptorPlan(List<Decision> decisions, List<String> looseMappings) {
        this.looseMappings = looseMappings;
        this.decisions = decisions;
    }

    /** Decides every descriptor, closes those that rules close, and reports the obstacles to the attempt. */
    public static DescriptorPlan make(Attempt attempt) {
        Policy policy = Policy.load(attempt);
        report(policy.mistakes(), attempt);
        List<Decision> decisions = List.of();
        List<String> looseMappings = List.of();
        try {
            looseMappings = SharedMappings.allowedToChange(policy);
            decisions = settle(policy, attempt);
        } catch (IOException e) {
            report(List.of(new CheckpointOpenResourceException(
                "Cannot list the open descriptors in /proc/self/fd: " + e.getMessage(), null)), attempt);
        }
        report(Obstacles.of(decisions), attempt);
        print(List.of("Descriptors " + Arrays.toString(CracVM.ownDescriptors()) + ": the VM's own"));
        print(decisions);
        return new DescriptorPlan(decisions, looseMappings);
    }

    /** Counts until nothing is left to do. Whatever may open or close a descriptor is followed by a new count. */
    private static List<Decision> settle(Policy policy, Attempt attempt) throws IOException {
        Judge judge = new Judge(policy, attempt.isAutomatic());
        int pauses = 0;
        int warnings = 0;
        int closings = 0;
        boolean collected = false;
        boolean hasDropped = CachedArchives.drop();
        while (true) {
            List<Decision> decisions = judge.decide(Descriptor.all());
            boolean hasAutomatic = !attempt.isClone() && decisions.stream().anyMatch(Decision::isAutomatic);
            if (!collected && (hasDropped || hasAutomatic || decisions.stream().anyMatch(Decision::refuses))) {
                collected = true;
                Garbage.clean();
            } else if (decisions.stream().anyMatch(Decision::refuses)) {
                if (pauses++ == MAX_PAUSES) {
                    return decisions;
                }
                // A connection returns to its pool a little after its response has ended.
                IdleConnections.close(policy);
                LockSupport.parkNanos(PAUSE_NANOS);
            } else if (!attempt.obstacles().isEmpty()) {
                return decisions;
            } else if (warnings++ >= MAX_WARNINGS || !Warnings.log(decisions, attempt)) {
                List<Decision> toClose = decisions.stream().filter(Decision::closes).toList();
                if (toClose.isEmpty() || attempt.isDryRun()) {
                    return decisions;
                }
                close(toClose, closings++ < MAX_CLOSINGS, attempt);
            }
        }
    }

    private static void close(List<Decision> toClose, boolean hopeful, Attempt attempt) {
        for (Decision decision : toClose) {
            if (hopeful) {
                Closer.close(decision.descriptor(), attempt);
                print(List.of(decision));
            } else {
                attempt.fail(Obstacles.about(decision.descriptor(), "is opened again as fast as " + decision.rule()
                                             + " closes it. Stop the thread that opens it in a Resource."));
            }
        }
    }

    private static void print(List<?> lines) {
        if (CracVM.isOn("CRaCPrintResourcesOnCheckpoint")) {
            lines.forEach(System.out::println);
        }
    }

    // A dry run with a race comes here again, and must not list everything twice.
    private static void report(List<? extends Exception> problems, Attempt attempt) {
        Set<String> known = new HashSet<>();
        for (Throwable obstacle : attempt.obstacles()) {
            if (obstacle instanceof DescriptorException) {
                known.add(obstacle.getMessage());
            }
        }
        for (Exception problem : problems) {
            if (!known.contains(problem.getMessage())) {
                attempt.fail(problem);
            }
        }
    }

    /** One claim for each descriptor that is open and not the VM's own. */
    public List<Claim> claims() {
        return decisions.stream().map(Decision::claim).toList();
    }

    /** A line for each descriptor that {@code auto} has decided on. */
    public String notes() {
        return decisions.stream().filter(Decision::isAutomatic).map(each -> each.descriptor() + ": " + each.outcome() + "\n")
                        .collect(Collectors.joining());
    }

    /** The ports on which the process listens now, as values of {@link Key#LISTENER}. */
    public static List<String> listeners() {
        try {
            return listenersAmong(Descriptor.all().stream());
        } catch (IOException e) {
            // The plan will report that.
            return List.of();
        }
    }

    /** The same for those that this plan has found. */
    public List<String> keptListeners() {
        return listenersAmong(decisions.stream().map(Decision::descriptor));
    }

    private static List<String> listenersAmong(Stream<Descriptor> descriptors) {
        return descriptors.filter(d -> d.socket() != null && d.socket().listening() && d.socket().local() != null)
            .map(DescriptorPlan::describeListener).toList();
    }

    private static String describeListener(Descriptor d) {
        int isTcp = d.is(NativeDescriptors.UDP) ? 0 : 1;
        return Protocol.format(Protocol.LISTENER_FORMAT, isTcp, d.hasAnyPort() ? 1 : 0, d.socket().local().getPort())
            + d.socket().local().getAddress().getHostAddress();
    }

    /** Keeps those listeners from accepting that each copy opens again, until {@link HeldListeners#release}. */
    public void holdListeners() {
        HeldListeners.hold(decisions.stream().filter(Decision::reopens).map(Decision::descriptor)
                                    .filter(Descriptor::isTcpListener).toList());
    }

    /** Adds what the engine cannot see for itself. */
    public void describe(Message fields) {
        for (String path : looseMappings) {
            fields.add(Key.LOOSE, path);
        }
        for (Decision decision : decisions) {
            Descriptor d = decision.descriptor();
            if (HeldListeners.behind(d.fd()) != d.fd()) {
                fields.add(Key.STAND_IN, Protocol.format(Protocol.STAND_IN_FORMAT, d.fd(), HeldListeners.behind(d.fd())));
            }
            if (d.owner() == null && d.isWritableFile()) {
                OwnFiles.writtenByNativeCode(d.target());
            }
            if (d.hasRole(Owner.Role.ARCHIVE) && d.isReadOnlyFile() && d.owner().path() != null) {
                CodeSources.describeLink(d.owner().path(), d.target(), fields);
            }
        }
    }

    /**
     * Runs in a restored copy.
     *
     * @param reopenFailures why descriptors could not be opened again, by their numbers
     * @param managementMoves whether the JMX agent is about to leave its ports
     */
    public void afterRestore(Attempt attempt, Map<Integer, String> reopenFailures, boolean managementMoves) {
        if (!reopenFailures.isEmpty() || System.getProperty(Policy.PROPERTY) != null) {
            Review.afterRestore(decisions, attempt, reopenFailures, managementMoves);
        }
    }
}
