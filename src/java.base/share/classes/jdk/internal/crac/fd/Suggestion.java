// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.util.Set;

/** Writes the narrowest rule that allows a descriptor, and will still match it in the next run. */
final class Suggestion {
    private static final int FIRST_EPHEMERAL_PORT = 32768;

    private Suggestion() { }

    static String ruleFor(Descriptor d, Set<Integer> listeningPorts) {
        return "---\n" + body(d, listeningPorts);
    }

    private static String body(Descriptor d, Set<Integer> listeningPorts) {
        if (d.socket() != null && d.socket().family() != Endpoints.Family.OTHER) {
            return "type: socket\n" + selectors(d.socket(), listeningPorts) + "listening: " + d.socket().listening()
                + "\naction: " + (d.canReopen() ? "reopen" : "close");
        } else if (d.isFile()) {
            return "type: file\npath: " + glob(d.target()) + "\naction: " + (d.canReopen() ? "reopen" : "ignore");
        } else if (d.isPipe()) {
            return "type: pipe\naction: ignore";
        }
        // Without privileges, CRIU cannot find the directories of a watch service again.
        boolean close = d.socket() != null || d.hasRole(Owner.Role.MACHINERY);
        return "type: filedescriptor\nregex: ^" + escape(d.description(), "\\.[]{}()*+?^$|#", '.')
            + "$\naction: " + (close ? "close" : "ignore");
    }

    private static String selectors(Endpoints socket, Set<Integer> listeningPorts) {
        if (socket.family() == Endpoints.Family.UNIX) {
            return socket.localPath() != null ? "localPath: " + glob(socket.localPath()) + "\n"
                : socket.remotePath() != null ? "remotePath: " + glob(socket.remotePath()) + "\n" : "family: unix\n";
        } else if (socket.local() == null) {
            return "family: ip\n";
        }
        int port = socket.local().getPort();
        if (socket.remote() == null || listeningPorts.contains(port) || port < FIRST_EPHEMERAL_PORT) {
            return "localPort: " + port + "\n";
        }
        return "remoteAddress: " + socket.remote().getAddress().getHostAddress()
            + "\nremotePort: " + socket.remote().getPort() + "\n";
    }

    private static String glob(String path) {
        return escape(path, "\\*?[]{},#", '?');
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
