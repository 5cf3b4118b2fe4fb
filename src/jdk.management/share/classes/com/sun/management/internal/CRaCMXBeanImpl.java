// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package com.sun.management.internal;

import java.util.Map;
import java.util.Set;
import javax.management.ObjectName;

import jdk.crac.CheckpointException;
import jdk.crac.Core;
import jdk.crac.RestoreException;
import jdk.crac.management.CRaCMXBean;
import jdk.internal.crac.RestoreCommand;
import sun.management.Util;
import sun.management.spi.PlatformMBeanProvider.PlatformComponent;

/** The one instance of {@link CRaCMXBean}. */
public final class CRaCMXBeanImpl implements CRaCMXBean {
    public static final CRaCMXBean INSTANCE = new CRaCMXBeanImpl();

    private static final String NAME = "jdk.management:type=CRaC";

    private CRaCMXBeanImpl() { }

    @Override
    public long getRestoreTime() {
        return RestoreCommand.startTime();
    }

    @Override
    public long getUptimeSinceRestore() {
        return RestoreCommand.uptime();
    }

    @Override
    public boolean isRestored() {
        RestoreCommand.awaitProperties();
        return RestoreCommand.startTime() != -1;
    }

    @Override
    public long getImageAge() {
        long taken = RestoreCommand.imageTime();
        return taken == -1 ? -1 : Math.max(System.currentTimeMillis() - taken, 0);
    }

    @Override
    public long getRestoreDuration() {
        long nanos = RestoreCommand.duration();
        return nanos == -1 ? -1 : nanos / 1_000_000;
    }

    @Override
    public void checkpointRestore() throws CheckpointException, RestoreException {
        Core.checkpointRestore();
    }

    @Override
    public ObjectName getObjectName() {
        return Util.newObjectName(NAME);
    }

    /** Describes the bean to the platform MBean server. */
    static final class Component implements PlatformComponent<CRaCMXBean> {
        @Override
        public Set<Class<? extends CRaCMXBean>> mbeanInterfaces() {
            return Set.of(CRaCMXBean.class);
        }

        @Override
        public Set<String> mbeanInterfaceNames() {
            return Set.of(CRaCMXBean.class.getName());
        }

        @Override
        public String getObjectNamePattern() {
            return NAME;
        }

        @Override
        public Map<String, CRaCMXBean> nameToMBeanMap() {
            return Map.of(NAME, INSTANCE);
        }
    }
}
