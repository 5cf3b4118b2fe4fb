// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Refusal;
import jdk.crac.adapter.Versions;

/**
 * It takes ids from the database in blocks. A copy drops what is left of them, and takes its own. The UUIDs that
 * it makes from the time have a number for the JVM, which a copy draws anew.
 */
public final class Hibernate implements Adapter {
    private static final String OPTIMIZER = "id.enhanced.AbstractOptimizer";
    private static final String THREAD_BLOCK = "id.enhanced.PooledLoThreadLocalOptimizer$GenerationState";
    private static final String INCREMENT = "hibernate.id.IncrementGenerator";
    private static final String HEX_UUIDS = "hibernate.id.AbstractUUIDGenerator";
    private static final String TIME_UUIDS = "id.uuid.CustomVersionOneStrategy";
    // They follow the host's address, and leave out the UUID's version.
    private static final long JVM_BITS = 0xFFFF0FFFL;

    @Override
    public String name() {
        return "hibernate";
    }

    @Override
    public Versions versions() {
        return new Versions("hibernate-core", "5.6", "7");
    }

    @Override
    public List<String> classes() {
        return List.of(OPTIMIZER, THREAD_BLOCK, INCREMENT, HEX_UUIDS, TIME_UUIDS);
    }

    @Override
    public List<String> coveredDraws() {
        // The ids of its factories and sessions stay in the JVM.
        return List.of("hibernate.id.", "hibernate.internal.", "hibernate.boot.");
    }

    @Override
    public void plan(Library library) {
        for (Live optimizer : library.instances(OPTIMIZER)) {
            if (!optimizer.className().endsWith(".NoopOptimizer") && !optimizer.className().endsWith("ThreadLocalOptimizer")) {
                optimizer.set("noTenantState", null);
                optimizer.set("tenantSpecificState", null);
            }
        }
        for (Live block : library.instances(THREAD_BLOCK)) {
            block.set("value", null);
        }
        for (Live generator : library.instances(INCREMENT)) {
            if (!generator.get("previousValueHolder").isNull()) {
                throw Refusal.because("the generator \"increment\" counts the column " + generator.get("column").value()
                    + " on from what it has read, and so would each copy. Use a sequence, or insert nothing before the checkpoint");
            }
        }
        for (Live generator : library.statics(HEX_UUIDS)) {
            generator.renew("JVM", () -> (int) library.randomLong());
        }
        for (Live strategy : library.instances(TIME_UUIDS)) {
            long kept = strategy.get("mostSignificantBits").asLong() & ~JVM_BITS;
            strategy.renew("mostSignificantBits", () -> kept | (library.randomLong() & JVM_BITS));
        }
        library.notWhileIn("id.enhanced.", "generate");
        library.notWhileIn(INCREMENT);
    }
}
