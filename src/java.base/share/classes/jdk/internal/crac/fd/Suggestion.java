// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.nio.channels.SelectableChannel;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

import jdk.internal.crac.files.TemporaryFiles;

/** Writes the narrowest rule that leads to a working copy, and will still match its descriptor in the next run. */
final class Suggestion {

    private static final String UUID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
    // What differs between runs anywhere in a path: random names, times, and the process in /proc.
    private static final Pattern RANDOM = Pattern.compile(UUID + "|\\d{10,}|(?<=^/proc/)\\d+");
    // And in a file's own name, or below the temporary directory: a word that is a number.
    private static final Pattern NUMBER = Pattern.compile("(?<![\\p{Alnum}\\[{])(?=[a-f]*\\d)[\\da-f]+(?!\\p{Alnum})");
    // mkstemp replaces six characters.
    private static final Pattern TEMPLATE = Pattern.compile("\\p{Alnum}{6}(?=(?:\\.[a-z]{1,4})?$)");

    private final Set<Integer> listeningPorts = new HashSet<>();
    // Those that the kernel chose.
    private final Set<Integer> changingPorts = new HashSet<>();
    private boolean hasWatchedConnection;

    Suggestion(List<Decision> decisions) {
        for (Decision decision : decisions) {
            Descriptor d = decision.descriptor();
            if (d.socket() != null && d.socket().listening() && d.socket().local() != null) {
                listeningPorts.add(d.socket().local().getPort());
                if (d.owner() != null && d.owner().hasAnyPort()) {
                    changingPorts.add(d.socket().local().getPort());
                }
            }
            hasWatchedConnection |= decision.refuses() && isConnection(d) && mayBeWatched(d);
        }
    }

    private static boolean isConnection(Descriptor d) {
        return d.socket() != null && !d.socket().listening() && !d.is(NativeDescriptors.UDP);
    }

    private static boolean mayBeWatched(Descriptor d) {
        return d.owner() == null || d.owner().object() instanceof SelectableChannel channel && !channel.isBlocking();
    }

    String ruleFor(Descriptor d) {
        return "---\n" + body(d);
    }

    private String body(Descriptor d) {
        if (d.socket() != null && d.socket().family() != Endpoints.Family.OTHER) {
            // Closing wakes no selector, whereas a detached connection reads as ended. One rule
            // may match several connections, so they all get the action that any of them needs.
            return "type: socket\n" + selectors(d) + "listening: " + d.socket().listening() + "\naction: "
                + (d.canReopen() ? "reopen" : isConnection(d) && hasWatchedConnection ? "ignore" : "close");
        } else if (d.isFile()) {
            return "type: file\npath: " + glob(d.target(), d) + "\naction: " + actionForFile(d);
        } else if (d.isPipe()) {
            return "type: pipe\naction: ignore";
        }
        return "type: filedescriptor\nregex: ^" + escape(d.description(), "\\.[]{}()*+?^$|#", '.')
            + "$\naction: " + (d.isEventSource() ? "ignore" : "close");
    }

    private static String actionForFile(Descriptor d) {
        if (!d.canReopen() || d.isReadOnlyFile() && !d.isKernelFile()) {
            return "ignore";
        }
        return d.isWritableFile() && !d.isLog() ? "unchanged" : "reopen";
    }

    private String selectors(Descriptor d) {
        Endpoints socket = d.socket();
        if (socket.family() == Endpoints.Family.UNIX) {
            return socket.localPath() != null ? "localPath: " + glob(socket.localPath(), d) + "\n"
                : socket.remotePath() != null ? "remotePath: " + glob(socket.remotePath(), d) + "\n" : "family: unix\n";
        } else if (socket.local() == null) {
            return "family: ip\n";
        }
        int port = socket.local().getPort();
        if (changingPorts.contains(port)) {
            return "localAddress: " + socket.local().getAddress().getHostAddress() + "\n";
        } else if (socket.remote() == null || listeningPorts.contains(port) || port < Endpoints.FIRST_EPHEMERAL_PORT) {
            return "localPort: " + port + "\n";
        }
        return "remoteAddress: " + socket.remote().getAddress().getHostAddress() + "\n"
            + (changingPorts.contains(socket.remote().getPort()) ? "" : "remotePort: " + socket.remote().getPort() + "\n");
    }

    private static String glob(String path, Descriptor d) {
        StringBuilder glob = new StringBuilder();
        for (int start = 0, end; start < path.length(); start = end) {
            end = path.indexOf('/', start + 1) < 0 ? path.length() : path.indexOf('/', start + 1);
            boolean temporary = TemporaryFiles.isUnderTemporaryDirectory(path.substring(0, end));
            String name = escape(path.substring(start, end), "\\*?[]{},#", '?');
            if (end == path.length() && temporary && d.owner() == null) {
                name = TEMPLATE.matcher(name).replaceAll("??????");
            }
            glob.append(end == path.length() || temporary ? NUMBER.matcher(RANDOM.matcher(name).replaceAll("*")).replaceAll("*") : name);
        }
        // Two stars would cross directories.
        return RANDOM.matcher(glob).replaceAll("*").replaceAll("(?<!\\\\)\\*\\*+", "*");
    }

    /** Escapes the special characters, and puts a wildcard for those that a line of the file cannot hold. */
    private static String escape(String text, String special, char wildcard) {
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c) || i == text.length() - 1 && Character.isSpaceChar(c)) {
                escaped.append(wildcard);
            } else {
                escaped.append(special.indexOf(c) >= 0 ? "\\" : "").append(c);
            }
        }
        return escaped.toString();
    }
}
