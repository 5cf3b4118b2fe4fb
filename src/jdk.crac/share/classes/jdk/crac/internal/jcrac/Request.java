// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A URL or a request of a file, and the statuses with which the original has answered it. */
final class Request {
    private static final Pattern URL = Pattern.compile(
        "(?s)(?:(?<scheme>[^/]*)://)?(?<authority>(?<host>\\[[^]]*]|[^/?#:@]+)(?::(?<port>\\d{1,5}))?)(?<target>[/?][^#]*)?(?:#.*)?");

    private final String method;
    private final String url;
    private final Origin origin;
    private final String target;
    private final List<Map.Entry<String, String>> headers;
    private final String body;
    // In a file, or null.
    private final String place;
    // For each status, the number of the original's latest answer that had it.
    private final Map<Integer, Long> latest = new HashMap<>();
    private long answers;

    Request(String url) throws Failure {
        this("GET", url, List.of(), "", null);
    }

    /** The texts may have {@link Placeholders}. */
    Request(String method, String url, List<Map.Entry<String, String>> headers, String body, String place) throws Failure {
        this.method = method;
        this.url = url;
        this.headers = headers;
        this.body = body;
        this.place = place;
        String where = place == null ? "" : place + ": ";
        if (url.matches("(?si)(?!(https?|tcp)://)[^/]*://.*")) {
            throw new Failure.Usage(where + url + " is not http://, https:// or tcp://; for another protocol, give tcp://HOST:PORT and a --warm command");
        }
        Matcher parts = URL.matcher(url);
        try {
            origin = parts.matches() ? Origin.of(parts.group("scheme"), parts.group("authority"), parts.group("host"), parts.group("port")) : null;
        } catch (UnknownHostException e) {
            throw new Failure.Usage(where + "cannot find the host of " + url + ": " + e.getMessage());
        }
        if (origin == null || origin.port() < 1 || origin.port() > 0xFFFF) {
            throw new Failure.Usage(where + url + " needs a host and a port from 1 to 65535, and no user");
        }
        target = parts.group("target") == null ? "/" : parts.group("target");
    }

    Origin origin() {
        return origin;
    }

    boolean isFromFile() {
        return place != null;
    }

    /** Whether it may be sent at any time, and many times at once. */
    boolean onlyReads() {
        return origin.isHttp() && (method.equals("GET") || isHead());
    }

    boolean isHead() {
        return method.equals("HEAD");
    }

    /** Its bytes, with those of the usual headers that it does not have itself. */
    String format(List<Map.Entry<String, String>> usual) {
        // What the user has escaped stays as it is.
        String path = (target.startsWith("/") ? "" : "/") + Bytes.escape(fill(target), c -> c > ' ' && c <= '~');
        StringBuilder text = new StringBuilder(method + " " + path + " HTTP/1.1\r\n");
        addUnlessGiven(text, "Host", origin.authority());
        usual.forEach(header -> addUnlessGiven(text, header.getKey(), header.getValue()));
        headers.forEach(header -> text.append(header.getKey()).append(": ").append(fill(header.getValue())).append("\r\n"));
        String content = fill(body);
        if (!content.isEmpty() || !onlyReads()) {
            text.append("Content-Length: ").append(content.length()).append("\r\n");
        }
        return text.append("\r\n").append(content).toString();
    }

    private String fill(String text) {
        return isFromFile() ? Placeholders.fillChanging(text) : text;
    }

    private void addUnlessGiven(StringBuilder text, String name, String value) {
        if (headers.stream().noneMatch(header -> header.getKey().equalsIgnoreCase(name))) {
            text.append(name).append(": ").append(value).append("\r\n");
        }
    }

    /**
     * Takes the original's answer. A URL must give a success, a redirection or a demand for credentials. A file may
     * also have requests that are meant to be turned down.
     */
    synchronized void record(int status) throws Failure {
        if (status >= (isFromFile() ? 500 : 400) && status != 401 && status != 403) {
            throw new Failure(this + " answered with status " + status);
        }
        latest.put(status, ++answers);
    }

    /** A server may answer otherwise while it starts, so only the second half of its answers counts. */
    private synchronized List<Integer> statuses() {
        return latest.keySet().stream().filter(status -> latest.get(status) > answers / 2).sorted().toList();
    }

    /** Takes a copy's answer. Where the original took its own checkpoint before it answered, any good status will do. */
    void check(int status) throws Failure {
        if (statuses().isEmpty()) {
            record(status);
        } else if (!statuses().contains(status)) {
            throw new Failure(this + " answered with status " + status + ", where the original gave " + describeStatuses());
        }
    }

    boolean wasTurnedDown() {
        return statuses().stream().allMatch(status -> status >= 400);
    }

    String describeStatuses() {
        return String.join(" or ", statuses().stream().map(String::valueOf).toList());
    }

    @Override
    public String toString() {
        return isFromFile() ? method + " " + url + " (" + place + ")" : url;
    }
}
