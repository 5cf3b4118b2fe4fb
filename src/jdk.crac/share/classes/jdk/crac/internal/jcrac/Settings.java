// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** How a container of an export runs. A port is a text such as 8080/tcp. */
record Settings(int uid, int gid, List<String> entryPoint, List<String> ports, List<String> volumes) {
    /** The group that platforms give to a user whom they pick. It has the owner's rights. */
    static final int SHARED_GROUP = 0;

    String user() {
        return Integer.toUnsignedString(uid) + ":" + Integer.toUnsignedString(gid);
    }

    static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
        }
        return json.append('"').toString();
    }

    static String array(Collection<String> texts) {
        return texts.stream().map(Settings::quoted).collect(Collectors.joining(", ", "[", "]"));
    }
}
