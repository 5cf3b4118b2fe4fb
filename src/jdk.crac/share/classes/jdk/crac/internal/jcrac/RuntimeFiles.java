// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A JDK, and all that the dynamic linker would look for: a copy may load any of its libraries. */
final class RuntimeFiles {
    /** No program needs the rest of a JDK's directory, where a user may also keep private files. */
    private static final List<String> PARTS = List.of("bin", "conf", "legal", "lib", "release");
    private static final List<String> PROGRAMS = List.of("bin/java", "lib/craclibc", "lib/criu", "lib/server/libjvm.so");
    /** Before 2.34, glibc loads these from beside itself when it first looks a name up. */
    private static final List<String> NAME_SERVICES = List.of("libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2");
    private static final List<String> CDS_ARCHIVES = List.of("classes.jsa", "classes_nocoops.jsa", "classes_coh.jsa", "classes_nocoops_coh.jsa");
    private static final String FONTCONFIG = "libfontconfig.so.1";
    private static final Pattern LIBRARY = Pattern.compile("(?d)(/.*) \\(0x");

    private RuntimeFiles() { }

    /** A copy can use no CDS archive but one that is needed, and a normal start takes the same. */
    static void addTo(RootTree tree, Path jdk, List<Path> needed) throws Failure {
        List<Path> archives = CDS_ARCHIVES.stream().map(jdk.resolve("lib/server")::resolve).toList();
        Path used = archives.stream().filter(needed::contains).findFirst().orElse(archives.getFirst());
        archives.stream().filter(archive -> !archive.equals(used)).forEach(tree::leaveOut);
        tree.leaveOut(jdk.resolve("lib/src.zip"));
        for (String name : PARTS) {
            tree.addWithContent(jdk.resolve(name));
        }
        tree.add(Path.of("/etc/ld.so.cache"));
        for (Path library : librariesOf(jdk)) {
            tree.add(library);
            if (library.endsWith("libc.so.6")) {
                for (String name : NAME_SERVICES) {
                    tree.add(library.resolveSibling(name));
                }
                addFonts(tree, library.resolveSibling(FONTCONFIG));
            }
        }
        tree.addText(Path.of("/etc/nsswitch.conf"), "passwd: files\ngroup: files\nhosts: files dns\n");
    }

    /** Those that Java's logical fonts stand for on this host. */
    private static void addFonts(RootTree tree, Path fontconfig) throws Failure {
        List<String> patterns = new ArrayList<>();
        for (String family : List.of("sans-serif", "serif", "monospace")) {
            List.of("", ":bold", ":italic", ":bold:italic").forEach(style -> patterns.add(family + style));
        }
        List<String> fonts = runForEach(patterns, "-n1", "fc-match", "--format=%{file}\n").lines().filter(line -> line.startsWith("/")).toList();
        if (fonts.isEmpty()) {
            Bytes.OUT.println("The container cannot draw text, since fc-match finds no font on this host.");
            return;
        }
        for (String font : fonts) {
            tree.add(Bytes.toPath(font));
        }
        tree.addWithContent(Path.of("/etc/fonts"));
        tree.add(fontconfig);
        for (Path library : neededBy(List.of(Bytes.of(fontconfig)))) {
            tree.add(library);
        }
    }

    private static List<Path> librariesOf(Path jdk) throws Failure {
        List<String> files = new ArrayList<>();
        PROGRAMS.forEach(name -> files.add(Bytes.of(jdk.resolve(name))));
        try {
            RootTree.list(jdk.resolve("lib")).stream().map(Bytes::of).filter(name -> name.endsWith(".so")).forEach(files::add);
        } catch (IOException e) {
            throw new Failure("cannot list the libraries of " + Bytes.of(jdk), e);
        }
        return neededBy(files);
    }

    private static List<Path> neededBy(List<String> files) throws Failure {
        return LIBRARY.matcher(runForEach(files, "ldd")).results().map(each -> Bytes.toPath(each.group(1))).distinct().toList();
    }

    /** An argument would lose the bytes that the locale cannot encode, so xargs passes them. */
    private static String runForEach(List<String> words, String... command) throws Failure {
        ProcessBuilder builder = new ProcessBuilder("xargs", "-0").redirectErrorStream(true);
        builder.command().addAll(List.of(command));
        try {
            Process process = builder.start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(String.join("\0", words).getBytes(StandardCharsets.ISO_8859_1));
            }
            return new String(process.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw new Failure("cannot run xargs", e);
        }
    }
}
