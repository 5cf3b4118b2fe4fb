// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Gate;
import jdk.internal.crac.Served;
import jdk.internal.crac.fd.Decision.Verdict;

/**
 * Decides what becomes of each descriptor. The JDK's own come first, so that
 * a broad rule cannot break the JVM; then the flags, the rules and the defaults.
 */
final class Judge {
    private static final Set<String> STATELESS_DEVICES =
        Set.of("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom");

    private final Policy policy;
    private final boolean automatic;
    private final JdkFiles jdkFiles = new JdkFiles();
    private final List<String> ignored = CracVM.listFlag("CRaCIgnoredFileDescriptors");
    private final List<String> allowedPrefixes = CracVM.listFlag("CRaCAllowedOpenFilePrefixes");
    private final boolean keepsConnections = CracVM.keepsConnections();

    Judge(Policy policy, boolean automatic) {
        this.policy = policy;
        this.automatic = automatic;
    }

    List<Decision> decide(List<Descriptor> descriptors) {
        Set<Integer> managementPorts = new HashSet<>();
        for (Descriptor d : descriptors) {
            if (d.hasRole(Owner.Role.MANAGEMENT) && d.socket() != null && d.socket().local() != null) {
                managementPorts.add(d.socket().local().getPort());
            }
        }
        List<Decision> decisions = new ArrayList<>();
        for (Descriptor d : descriptors) {
            Decision decision = asJdkOwn(d, managementPorts);
            if (decision == null) {
                decision = byFlag(d);
            }
            decisions.add(decision != null ? decision : byPolicy(d, descriptors));
        }
        return decisions;
    }

    private Decision asJdkOwn(Descriptor d, Set<Integer> managementPorts) {
        Endpoints socket = d.socket();
        if (d.owner() != null && d.owner().awaitsSelector()) {
            // Dropping the cancelled key from here would change the selected-key
            // set under its thread. The selector closes the stand-in instead.
            return fixed(d, socket != null ? Verdict.DETACH : Verdict.KEEP, "already closed");
        } else if (d.hasRole(Owner.Role.RENEWED) || d.isOfNameService() || Gate.owns(d.fd())
                   || (socket != null && (Served.owns(d.fd()) || HeldListeners.owns(d.fd())))) {
            return fixed(d, Verdict.DETACH, "each copy opens its own");
        } else if (d.hasRole(Owner.Role.MACHINERY) && d.target().equals("anon_inode:inotify")) {
            return fixed(d, Verdict.REOPEN, "a watch service, which watches again");
        } else if (socket == null) {
            boolean own = d.hasRole(Owner.Role.MACHINERY) || d.isReadOnlyFile() && jdkFiles.contains(d.target());
            return own ? fixed(d, Verdict.KEEP, "the JDK's own")
                : STATELESS_DEVICES.contains(d.target()) ? fixed(d, Verdict.KEEP, "a device without state") : null;
        } else if (d.is(NativeDescriptors.UNIX | NativeDescriptors.DRAINED)
                   && socket.localPath() == null && socket.remotePath() == null) {
            // The one that NIO closes sockets with, or a stand-in from an earlier restore.
            return fixed(d, d.is(NativeDescriptors.FAILED) ? Verdict.RESET : Verdict.DETACH, "already dead");
        } else if (d.is(NativeDescriptors.DEBUGGER)) {
            return fixed(d, leaveOpen(d), "the JDWP agent's");
        } else if (d.is(NativeDescriptors.TCP) && socket.local() != null
                   && managementPorts.contains(socket.local().getPort())) {
            Verdict verdict = leaveOpen(d);
            return fixed(d, verdict != Verdict.REOPEN ? verdict : d.hasAnyPort() ? Verdict.ROAM : Verdict.OPTIONAL, "the JMX agent's");
        }
        return null;
    }

    private Decision byFlag(Descriptor d) {
        if (d.owner() != null) {
            return null;
        } else if (ignored.stream().anyMatch(item -> names(item, d))) {
            return fixed(d, Verdict.DETACH, "by CRaCIgnoredFileDescriptors");
        } else if (d.isFile() && allowedPrefixes.stream().anyMatch(d.target()::startsWith)) {
            return fixed(d, leaveOpen(d), "by CRaCAllowedOpenFilePrefixes");
        }
        return null;
    }

    private static boolean names(String item, Descriptor d) {
        try {
            return item.equals(Integer.toString(d.fd())) || item.equals(d.target())
                || new File(item).getCanonicalPath().equals(d.target());
        } catch (IOException e) {
            return false;
        }
    }

    private Decision byPolicy(Descriptor d, List<Descriptor> all) {
        Rule rule = policy.ruleFor(d);
        if (rule != null && rule.action() == Rule.Action.ERROR) {
            return new Decision(d, Verdict.REFUSE, rule + " forbids it", rule, true);
        } else if (d.isReadOnlyFile() && (d.hasRole(Owner.Role.ARCHIVE) || d.target().endsWith(".jar"))) {
            // No class loader survives the closing of its jar.
            return fixed(d, Verdict.KEEP, "an archive that is open for reading");
        } else if (rule != null) {
            return byRule(d, rule);
        } else if (d.isLog()) {
            return new Decision(d, Verdict.REOPEN, "a log", null, true);
        } else if (d.isAppending() && !d.deleted()) {
            // A journal's writer remembers what it holds, such as the last number.
            return new Decision(d, Verdict.UNCHANGED, "open for appending, and not known to be a log", null, true);
        } else if (d.isReadOnlyFile() && (d.target().endsWith(".war") || d.target().endsWith(".ear"))) {
            // Servers hold these through the zip file system. Under reopen, a copy would run the old application.
            return new Decision(d, Verdict.KEEP, "an archive that is open for reading", null, true);
        } else if (d.isPrivateFile()) {
            return jdkFiles.contains(d.target())
                ? new Decision(d, Verdict.REFUSE, "every copy would run the code that it had before", null, true)
                : new Decision(d, Verdict.KEEP, "deleted, so each copy gets its own", null, true);
        } else if (isKeptConnection(d)) {
            return new Decision(d, Verdict.KEEP, "by tcp_established", null, true);
        }
        return automatic ? Automatic.decide(d, all) : new Decision(d, Verdict.REFUSE, "no rule allows it", null, true);
    }

    private Decision byRule(Descriptor d, Rule rule) {
        String misfit = switch (rule.action()) {
            case ERROR, CLOSE -> null;
            case IGNORE -> d.isRing() ? "no image can hold an io_uring" : null;
            case REOPEN -> d.canReopen() || d.isPrivateFile() ? null : "only files and listening sockets can be reopened";
            case UNCHANGED -> d.is(NativeDescriptors.REGULAR) && (!d.deleted() || d.isPrivateFile())
                || new File(d.target()).isDirectory() ? null : "only regular files and directories can be compared";
            case APPEND -> d.isWritableFile() ? null : "it is not a regular file that is open for writing";
        };
        if (misfit != null) {
            return new Decision(d, Verdict.REFUSE, rule + " says " + rule.action() + ", but " + misfit, rule, true);
        }
        Verdict verdict = switch (rule.action()) {
            case ERROR -> Verdict.REFUSE;
            case IGNORE -> leaveOpen(d);
            case CLOSE -> Verdict.CLOSE;
            case REOPEN -> d.isPrivateFile() ? Verdict.KEEP : Verdict.REOPEN;
            case UNCHANGED -> d.isPrivateFile() ? Verdict.KEEP : Verdict.UNCHANGED;
            case APPEND -> Verdict.APPEND;
        };
        return new Decision(d, verdict, "by " + rule, rule, true);
    }

    /** The most that an image can do for a descriptor that stays open. */
    private Verdict leaveOpen(Descriptor d) {
        if (d.socket() == null) {
            return d.isAppending() ? Verdict.REOPEN : Verdict.KEEP;
        }
        return isKeptConnection(d) ? Verdict.KEEP : d.canReopen() ? Verdict.REOPEN : Verdict.DETACH;
    }

    private boolean isKeptConnection(Descriptor d) {
        return keepsConnections && d.is(NativeDescriptors.TCP)
            && (d.is(NativeDescriptors.ESTABLISHED) || d.is(NativeDescriptors.LISTENING));
    }

    private static Decision fixed(Descriptor d, Verdict verdict, String reason) {
        return new Decision(d, verdict, reason, null, false);
    }
}
