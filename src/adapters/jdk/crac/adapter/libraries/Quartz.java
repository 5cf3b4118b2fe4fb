// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Refusal;
import jdk.crac.adapter.Versions;

/** The members of a cluster are known by their ids. One that was generated cannot be changed in all that hold it. */
public final class Quartz implements Adapter {
    private static final String STORE = "quartz.impl.jdbcjobstore.JobStoreSupport";

    @Override
    public String name() {
        return "quartz";
    }

    @Override
    public Versions versions() {
        return new Versions("quartz", "2.3", "2");
    }

    @Override
    public List<String> classes() {
        return List.of(STORE);
    }

    @Override
    public void plan(Library library) {
        for (Live store : library.instances(STORE)) {
            if (store.get("isClustered").isTrue() && !store.get("shutdown").isTrue()) {
                throw Refusal.because("all copies would be the member " + store.get("instanceId").value()
                    + " of one cluster, and take each other's jobs for their own. Make the scheduler after the restore");
            }
        }
    }
}
