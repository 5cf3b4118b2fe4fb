// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import jdk.internal.crac.Claim;
import jdk.internal.crac.Fate;

/**
 * What becomes of a descriptor.
 *
 * @param reason why, for a person
 * @param rule the rule that decided, or null
 * @param negotiable whether a rule may close the descriptor
 */
record Decision(Descriptor descriptor, Verdict verdict, String reason, Rule rule, boolean negotiable) {
    enum Verdict { KEEP, DETACH, RESET, REOPEN, ROAM, OPTIONAL, APPEND, UNCHANGED, CLOSE, REFUSE }

    boolean refuses() {
        return verdict == Verdict.REFUSE;
    }

    boolean isAutomatic() {
        return reason.equals(Automatic.REASON);
    }

    boolean reopens() {
        return verdict == Verdict.REOPEN || verdict == Verdict.ROAM || verdict == Verdict.OPTIONAL;
    }

    boolean closes() {
        return verdict == Verdict.CLOSE;
    }

    /**
     * Only a dry run hands the VM a claim for what is refused or would be
     * closed. Without one, the VM would take the descriptor for a race.
     */
    Claim claim() {
        return new Claim(descriptor.fd(), descriptor.inode(), switch (verdict) {
            case KEEP -> Fate.KEEP;
            case RESET -> Fate.RESET;
            case REOPEN -> Fate.REOPEN;
            case ROAM -> Fate.ROAM;
            case OPTIONAL -> Fate.OPTIONAL;
            case APPEND -> Fate.APPEND;
            case UNCHANGED -> Fate.UNCHANGED;
            case DETACH, CLOSE, REFUSE -> Fate.DETACH;
        });
    }

    @Override
    public String toString() {
        return descriptor + ": " + outcome() + ", " + reason;
    }

    String outcome() {
        return switch (verdict) {
            case KEEP -> descriptor.isReadOnlyFile() && isAutomatic() ? "kept if unchanged" : "kept";
            case DETACH -> "detached";
            case RESET -> "reset";
            case REOPEN, OPTIONAL -> "reopened";
            case ROAM -> "reopened, on another port if need be";
            case APPEND -> "reopened at its end";
            case UNCHANGED -> "reopened if unchanged";
            case CLOSE -> "closed";
            case REFUSE -> "refused";
        };
    }
}
