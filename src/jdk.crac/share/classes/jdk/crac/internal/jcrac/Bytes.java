// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.function.IntPredicate;

/** Strings with one character for each byte. A URI is the one form in which a path gives and takes its bytes. */
final class Bytes {
    static final PrintStream OUT = printer(FileDescriptor.out);
    static final PrintStream ERR = printer(FileDescriptor.err);

    private Bytes() { }

    private static PrintStream printer(FileDescriptor fd) {
        return new PrintStream(new FileOutputStream(fd), true, StandardCharsets.ISO_8859_1);
    }

    /** Escapes all that is not plain as a URL does. */
    static String escape(String bytes, IntPredicate isPlain) {
        StringBuilder escaped = new StringBuilder();
        for (char c : bytes.toCharArray()) {
            if (isPlain.test(c)) {
                escaped.append(c);
            } else {
                escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
            }
        }
        return escaped.toString();
    }

    static Path toPath(String absolute) {
        return Path.of(URI.create("file://" + escape(absolute.replaceAll("/+", "/"), c -> c == '/')));
    }

    /** The same for the target of a link, which may be relative. */
    static String ofAny(Path path) {
        return path.isAbsolute() ? of(path) : of(Path.of("/").resolve(path)).substring(1);
    }

    static String of(Path absolute) {
        String escaped = absolute.toUri().getRawPath().replace("+", "%2B");
        String bytes = URLDecoder.decode(escaped, StandardCharsets.ISO_8859_1);
        // The URI of a directory ends with a slash.
        return bytes.length() > 1 && bytes.endsWith("/") ? bytes.substring(0, bytes.length() - 1) : bytes;
    }
}
