// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.util.List;

import jdk.internal.crac.fd.Decision.Verdict;

/** What {@code CRaCResources=auto} does with a descriptor that no rule covers. */
final class Automatic {
    static final String REASON = "by auto";

    private Automatic() { }

    static Decision decide(Descriptor d, List<Descriptor> all) {
        if (d.socket() != null) {
            return forSocket(d);
        } else if (d.isFile() && !d.deleted()) {
            return forFile(d);
        } else if (d.isPipe()) {
            return isWithin(d, all) ? allow(d, Verdict.KEEP) : refuse(d, "its other end is in another process");
        }
        return d.isEventSource() ? allow(d, Verdict.KEEP) : refuse(d, "auto knows no safe way to give it to a copy");
    }

    private static Decision forFile(Descriptor d) {
        if (d.isWritableFile()) {
            return allow(d, Verdict.UNCHANGED);
        } else if (d.isReadOnlyFile() && !d.isKernelFile()) {
            // Its offset, and what has been read of it, fit no other content.
            return allow(d, Verdict.KEEP);
        } else if (d.is(NativeDescriptors.REGULAR) || d.is(NativeDescriptors.DIRECTORY) || d.isPipe()) {
            return allow(d, Verdict.REOPEN);
        }
        return refuse(d, "a device has state that a copy would lack");
    }

    private static Decision forSocket(Descriptor d) {
        Endpoints ends = d.socket();
        if (ends.family() == Endpoints.Family.UNIX && ends.localPath() == null && ends.remotePath() == null) {
            return refuse(d, "a pair of Unix sockets cannot be saved, and its users would not connect again");
        } else if (ends.family() != Endpoints.Family.UNIX && !d.is(NativeDescriptors.TCP) && !d.is(NativeDescriptors.UDP)) {
            return refuse(d, "it is neither TCP, UDP nor a Unix socket");
        }
        boolean isUnused = ends.family() == Endpoints.Family.IP && ends.local() == null;
        if (ends.listening() || d.is(NativeDescriptors.DATAGRAM) || isUnused) {
            return allow(d, d.hasAnyPort() ? Verdict.ROAM : Verdict.REOPEN);
        }
        return allow(d, Verdict.RESET);
    }

    /** Whether this process has the other end of a pipe too, or nobody has. */
    private static boolean isWithin(Descriptor pipe, List<Descriptor> all) {
        return pipe.is(NativeDescriptors.FAILED) || pipe.is(NativeDescriptors.HUNG_UP) || all.stream().anyMatch(
            other -> other.target().equals(pipe.target()) && other.is(NativeDescriptors.READ_ONLY) != pipe.is(NativeDescriptors.READ_ONLY));
    }

    private static Decision allow(Descriptor d, Verdict verdict) {
        return new Decision(d, verdict, REASON, null, true);
    }

    private static Decision refuse(Descriptor d, String reason) {
        return new Decision(d, Verdict.REFUSE, reason, null, true);
    }
}
