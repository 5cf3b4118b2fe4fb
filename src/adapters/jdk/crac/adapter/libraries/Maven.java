// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/** It copies the environment into static fields at their first use. A copy empties those, and so reads its own. */
public final class Maven implements Adapter {
    private static final List<String> CLASSES =
        List.of("maven.properties.internal.EnvironmentUtils", "plexus.interpolation.EnvarBasedValueSource");
    private static final List<String> FIELDS = List.of("envVars", "envarsCaseSensitive", "envarsCaseInsensitive");

    @Override
    public String name() {
        return "maven";
    }

    @Override
    public Versions versions() {
        return new Versions("maven-core|plexus-interpolation", "1.0", "4");
    }

    @Override
    public List<String> classes() {
        return CLASSES;
    }

    @Override
    public void plan(Library library) {
        for (String name : CLASSES) {
            // If a version has other fields, the variables are not read again, and so are compared.
            for (Live type : library.statics(name)) {
                FIELDS.stream().filter(type::has).forEach(field -> type.set(field, null));
            }
            library.notWhileIn(name);
        }
    }
}
