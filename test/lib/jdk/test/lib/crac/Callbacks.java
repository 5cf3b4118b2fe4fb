// SPDX-License-Identifier: GPL-2.0-only

package jdk.test.lib.crac;

import java.util.ArrayList;
import java.util.List;

import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;

/** A resource that is made of two lambdas. */
public record Callbacks(Step before, Step after) implements Resource {
    public static final Step NOTHING = () -> { };

    private static final List<Resource> HELD = new ArrayList<>();

    /** One callback. */
    public interface Step {
        void run() throws Exception;
    }

    /** Registers one for the life of the JVM. */
    public static void register(Step before, Step after) {
        HELD.add(new Callbacks(before, after));
        Core.getGlobalContext().register(HELD.getLast());
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) throws Exception {
        before.run();
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) throws Exception {
        after.run();
    }
}
