// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A JDK, and all that the dynamic linker would look for: a copy may load any of its libraries. */
final class RuntimeFiles {
    /** No program needs these to run. */
    private static final List<String> NOT_OF_A_RUNTIME = List.of("demo", "include", "jmods", "man", "lib/src.zip");
    private static final List<String> PROGRAMS = List.of("bin/java", "lib/cracengine", "lib/criu", "lib/server/libjvm.so");
    /** Before 2.34, glibc loads these from beside itself when it first looks a name up. */
    private static final List<String> NAME_SERVICES = List.of("libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2");
    private static final Pattern LIBRARY = Pattern.compile("(?d)(/.*) \\(0x");

    private RuntimeFiles() { }

    static void addTo(RootTree tree, Path jdk) throws Failure {
        for (String name : NOT_OF_A_RUNTIME) {
            tree.leaveOut(jdk.resolve(name));
        }
        tree.addWithContent(jdk);
        tree.add(Path.of("/etc/ld.so.cache"));
        for (Path library : librariesOf(jdk)) {
            tree.add(library);
            if (library.endsWith("libc.so.6")) {
                for (String name : NAME_SERVICES) {
                    tree.add(library.resolveSibling(name));
                }
            }
        }
    }

    private static List<Path> librariesOf(Path jdk) throws Failure {
        List<String> files = new ArrayList<>();
        PROGRAMS.forEach(name -> files.add(Bytes.of(jdk.resolve(name))));
        try {
            RootTree.list(jdk.resolve("lib")).stream().map(Bytes::of).filter(name -> name.endsWith(".so")).forEach(files::add);
            // An argument would lose the bytes that the locale cannot encode.
            Process ldd = new ProcessBuilder("xargs", "-0", "ldd").redirectErrorStream(true).start();
            try (OutputStream names = ldd.getOutputStream()) {
                names.write(String.join("\0", files).getBytes(StandardCharsets.ISO_8859_1));
            }
            Matcher found = LIBRARY.matcher(new String(ldd.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1));
            return found.results().map(each -> Bytes.toPath(each.group(1))).distinct().toList();
        } catch (IOException e) {
            throw new Failure("cannot run ldd", e);
        }
    }
}
