// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.jfr.internal;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import jdk.internal.crac.fd.Owners;
import jdk.jfr.RecordingState;

/** Gives the recordings of a copy the files that a normal start would choose, where their names have %p or %t. */
public final class CopyDestinations {
    private static final Map<Path, Supplier<String>> EXPANSIONS = new ConcurrentHashMap<>();

    private CopyDestinations() { }

    /** Notes how a file name has been made, and returns it. */
    public static String expanded(String name, Supplier<String> expansion) {
        if (Owners.ENABLED) {
            try {
                EXPANSIONS.put(resolve(name), expansion);
            } catch (InvalidPathException _) {
                // The command will say so.
            }
        }
        return name;
    }

    private static Path resolve(String name) {
        return Path.of(name).toAbsolutePath().normalize();
    }

    static void renew(PlatformRecording recording) throws IOException {
        WriteablePath destination = recording.getDestination();
        Supplier<String> expansion = destination == null ? null : EXPANSIONS.get(destination.getPath());
        Path own = expansion == null ? null : resolve(expansion.get());
        if (own != null && !own.equals(destination.getPath()) && recording.getState() != RecordingState.STOPPED) {
            recording.setDestination(new WriteablePath(own));
        }
    }
}
