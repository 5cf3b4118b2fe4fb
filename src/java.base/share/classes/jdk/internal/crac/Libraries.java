// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

import jdk.internal.crac.inputs.Inputs;
import jdk.internal.crac.libraries.AdapterLoader;
import jdk.internal.crac.libraries.Adapters;
import jdk.internal.crac.random.Draws;

/** What the adapters have found before a checkpoint, and what none of them covers. */
final class Libraries {
    private final List<String> watchedClasses;
    private final List<String> applying;
    private final List<String> unexplainedDraws = new ArrayList<>();
    // Null if none applies, and then their classes stay out of the image.
    private final Adapters adapters;

    Libraries() throws CheckpointFailure {
        Adapters all;
        try {
            all = AdapterLoader.load();
        } catch (IOException e) {
            throw new CheckpointFailure(e.getMessage());
        }
        watchedClasses = all.watchedClasses();
        applying = all.prepare();
        for (String drawer : Draws.drawers()) {
            if (!all.explainsDraw(drawer)) {
                unexplainedDraws.add(drawer);
            }
        }
        adapters = applying.isEmpty() ? null : all;
    }

    Adapters adapters() {
        return adapters;
    }

    void describe(Message fields) {
        CracVM.watch(fields, watchedClasses);
        for (String name : applying) {
            Inputs.addRemark(fields, Input.ADAPTER, name);
        }
        for (String name : unexplainedDraws) {
            Inputs.addRemark(fields, Input.DRAW, name);
        }
    }

    void afterRestore(Attempt attempt) {
        if (adapters != null) {
            adapters.afterRestore(attempt);
        }
    }
}
