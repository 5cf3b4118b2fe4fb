// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.platform;

import jdk.internal.crac.Epoch;

/** Holds the metrics of the container that the JVM is in, and looks them up again in a copy. */
public final class CurrentMetrics {
    private volatile int epoch = Epoch.current();
    private volatile Metrics metrics = Container.metrics();

    /**
     * Null as long as no host had metrics. A copy on a host without them keeps
     * the old ones, which find no files and so no limits: a caller that was
     * stopped after its null check can go on.
     */
    public Metrics get() {
        if (Epoch.isCopy() && epoch != Epoch.current()) {
            lookUp();
        }
        return metrics;
    }

    private synchronized void lookUp() {
        int now = Epoch.current();
        if (epoch != now) {
            Metrics found = Container.metrics();
            if (found != null) {
                metrics = found;
            }
            epoch = now;
        }
    }
}
