// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

/** Thrown by an adapter whose library is in a state that no copy could use. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean mayPass;

    private Refusal(String reason, boolean mayPass) {
        super(reason, null, false, false);
        this.mayPass = mayPass;
    }

    /** Refuses the checkpoint. The reason says what was found, and what the user can do. */
    public static Refusal because(String reason) {
        return new Refusal(reason, false);
    }

    /** Lets the other threads go on for a moment. The checkpoint is refused if that has not helped in ten seconds. */
    public static Refusal notYet(String reason) {
        return new Refusal(reason, true);
    }

    boolean mayPass() {
        return mayPass;
    }
}
