// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/** Maven expands variables with it. It copies the environment at its first use, so a copy forgets that. */
public final class PlexusInterpolation implements Adapter {
    private static final String SOURCE = "plexus.interpolation.EnvarBasedValueSource";

    @Override
    public String name() {
        return "plexus-interpolation";
    }

    @Override
    public Versions versions() {
        return new Versions("plexus-interpolation", "1.0", "1");
    }

    @Override
    public List<String> classes() {
        return List.of(SOURCE);
    }

    @Override
    public void plan(Library library) {
        for (Live source : library.statics(SOURCE)) {
            for (String field : List.of("envarsCaseSensitive", "envarsCaseInsensitive")) {
                // The first versions keep nothing.
                if (source.has(field)) {
                    source.set(field, null);
                }
            }
        }
        library.notWhileIn(SOURCE);
    }
}
