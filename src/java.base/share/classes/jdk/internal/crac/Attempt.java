// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.ArrayList;
import java.util.List;

/**
 * One attempt at a checkpoint, as its participants see it: what was asked
 * for, what has gone wrong, and whether this process is a restored copy.
 */
public final class Attempt {
    private final Message request;
    private final boolean dryRun;
    private final boolean callbacksOnly;
    private final boolean automatic;
    private final Client client;
    private final List<Throwable> obstacles = new ArrayList<>();
    private final List<Throwable> restoreFailures = new ArrayList<>();
    private List<Throwable> problems = obstacles;
    private boolean restored;
    private String summary = "";
    private String notes = "";

    /** @param request what jcmd asks for; the API asks for nothing */
    Attempt(Message request, Client client) {
        this.request = request;
        this.client = client;
        this.dryRun = Boolean.parseBoolean(request.get(Key.DRY_RUN));
        this.callbacksOnly = Boolean.parseBoolean(request.get(Key.CALLBACKS)) || CracVM.isCallbacksOnly();
        this.automatic = "auto".equals(request.get(Key.RESOURCES).isEmpty() ? CracVM.flag("CRaCResources") : request.get(Key.RESOURCES));
    }

    /** Whether descriptors that no rule covers are kept where that is safe. */
    public boolean isAutomatic() {
        return automatic;
    }

    /** Whether the image is for one copy, which starts at once. */
    public boolean isClone() {
        return !request.get(Key.CLONE).isEmpty();
    }

    /** The policy file that jcmd names, or an empty string. */
    public String policyFile() {
        return request.get(Key.POLICY);
    }

    /** Whether no image will be written, so that nothing may be done that cannot be undone. */
    public boolean isDryRun() {
        return dryRun;
    }

    /** Whether the process is snapshotted from outside, with its descriptors intact. */
    public boolean isCallbacksOnly() {
        return callbacksOnly;
    }

    /**
     * Whether this process came out of an image or a snapshot. False in the
     * original, whether its checkpoint failed or it was kept running.
     */
    public boolean isRestored() {
        return restored;
    }

    /** Records a problem. Before the image it refuses the checkpoint; after it, it is reported. */
    public void fail(Throwable problem) {
        if (problem instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        problems.add(problem);
    }

    /** What refused the checkpoint, followed by what failed while it was undone. */
    public List<Throwable> obstacles() {
        return obstacles;
    }

    /** What failed after the checkpoint had been taken. */
    public List<Throwable> restoreFailures() {
        return restoreFailures;
    }

    Message request() {
        return request;
    }

    /** The lines that say what was done with descriptors that nobody had decided on. */
    String notes() {
        return notes;
    }

    void note(String notes) {
        this.notes = notes;
    }

    Client client() {
        return client;
    }

    /** What the engine says about the checkpoint, for the user who asked for it. */
    String summary() {
        return summary;
    }

    void taken(boolean restored, String summary) {
        this.restored = restored;
        this.summary = summary;
        problems = restoreFailures;
    }
}
