// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads requests in the {@code .http} format of editors. */
final class RequestFile {
    static final int MAX_BYTES = 16 << 20;

    private static final String UTF_8_MARK = "\u00EF\u00BB\u00BF";
    private static final Pattern VARIABLE = Pattern.compile("(?s)@([\\w.-]+)\\s*=\\s*(.*)");
    private static final Pattern REQUEST_LINE = Pattern.compile(
        "(?si)(?:(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE|QUERY|(?-i:[A-Z]{3,}))\\s+)?(\\S.*?)(?:\\s+HTTP/[\\d.]+)?");
    private static final Pattern HEADER = Pattern.compile("(?s)([\\w!$%&'*+.^`|~-]+)\\s*:\\s*(.*)");
    // What an editor does with the answer: a script, a file to save it in, or one to compare it with.
    private static final Pattern HANDLER = Pattern.compile("(?s)(>|>>!?|<>) .*");
    private static final Pattern PLAIN_CREDENTIALS = Pattern.compile("(?s)Basic +([^ :]+)[ :](.*)");

    private final String path;
    private final String name;
    private final Origin defaultOrigin;
    private final List<String> lines;
    private final Placeholders placeholders = new Placeholders();
    private int index;

    /** The origin is that of a request which names none, and may be null. */
    private RequestFile(String path, Origin defaultOrigin) throws Failure {
        this.path = path;
        this.name = path.substring(path.lastIndexOf('/') + 1);
        this.defaultOrigin = defaultOrigin;
        String text = bytesOf(path);
        if (text.indexOf('\0') >= 0) {
            throw new Failure.Usage(name + " is not text in UTF-8; if it is in UTF-16, save it again");
        }
        lines = (text.startsWith(UTF_8_MARK) ? text.substring(UTF_8_MARK.length()) : text).lines().toList();
    }

    static List<Request> read(String absolutePath, Origin defaultOrigin) throws Failure {
        return new RequestFile(absolutePath, defaultOrigin).requests();
    }

    private static String bytesOf(String path) throws Failure {
        try (InputStream file = Files.newInputStream(Bytes.toPath(path))) {
            byte[] bytes = file.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new Failure.Usage(path + " is larger than " + (MAX_BYTES >> 20) + " MiB");
            }
            return new String(bytes, StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw new Failure("cannot read " + path, e);
        }
    }

    private List<Request> requests() throws Failure {
        List<Request> requests = new ArrayList<>();
        while (index < lines.size()) {
            Matcher variable = VARIABLE.matcher(line());
            if (variable.matches()) {
                placeholders.define(variable.group(1), fill(variable.group(2)));
            } else if (!line().isEmpty() && !isComment()) {
                requests.add(request());
                continue;
            }
            index++;
        }
        if (requests.isEmpty()) {
            throw new Failure.Usage(name + " has no request");
        }
        return requests;
    }

    private Request request() throws Failure {
        String place = place();
        StringBuilder first = new StringBuilder(fill(line()));
        for (index++; isInRequest() && line().matches("(?s)[?&/].*") && !isComment(); index++) {
            first.append(fill(line()));
        }
        Matcher parts = REQUEST_LINE.matcher(first);
        if (!parts.matches() || (parts.group(1) == null && !parts.group(2).matches("(?s)(/|\\w+://).*"))) {
            throw new Failure.Usage(place + ": a request starts with a method and a URL, as in GET http://localhost:8080/");
        }
        List<Map.Entry<String, String>> headers = headers();
        String method = parts.group(1) == null ? "GET" : parts.group(1).toUpperCase(Locale.ROOT);
        String url = absolute(parts.group(2), valueOf(headers, "Host"), place);
        return new Request(method, url, headers, body(valueOf(headers, "Content-Type")), place);
    }

    private String absolute(String url, String host, String place) throws Failure {
        if (!url.startsWith("/")) {
            return url;
        } else if (defaultOrigin != null) {
            return (defaultOrigin.isHttp() ? defaultOrigin.scheme() : "http") + "://" + defaultOrigin.authority() + url;
        } else if (host.isEmpty()) {
            throw new Failure.Usage(place + ": " + url + " names no server; give it in the URL, in a Host header or with --url");
        }
        return "http://" + host + url;
    }

    private List<Map.Entry<String, String>> headers() throws Failure {
        List<Map.Entry<String, String>> headers = new ArrayList<>();
        for (; isInRequest() && !line().isEmpty() && !HANDLER.matcher(line()).matches(); index++) {
            if (isComment()) {
                continue;
            }
            Matcher header = HEADER.matcher(line());
            if (!header.matches() || header.group(2).startsWith("//")) {
                throw new Failure.Usage(place() + ": this is no header; put an empty line before a body, and ### between requests");
            }
            // The length is counted for each request.
            if (!header.group(1).matches("(?i)Content-Length|Transfer-Encoding")) {
                headers.add(Map.entry(header.group(1), encodeCredentials(header.group(1), fill(header.group(2)))));
            }
        }
        return headers;
    }

    private static String encodeCredentials(String header, String value) {
        Matcher plain = PLAIN_CREDENTIALS.matcher(value);
        if (!header.equalsIgnoreCase("Authorization") || !plain.matches()) {
            return value;
        }
        return "Basic " + Base64.getEncoder().encodeToString((plain.group(1) + ":" + plain.group(2)).getBytes(StandardCharsets.ISO_8859_1));
    }

    private String body(String type) throws Failure {
        List<String> parts = new ArrayList<>();
        for (; isInRequest() && !HANDLER.matcher(lines.get(index)).matches(); index++) {
            if (lines.get(index).startsWith("< ")) {
                String file = line().substring(1).trim();
                parts.add(bytesOf(file.startsWith("/") ? file : path.substring(0, path.length() - name.length()) + file));
            } else if (!parts.isEmpty() || !line().isEmpty()) {
                parts.add(fill(lines.get(index)));
            }
        }
        while (isInRequest()) {
            index++;
        }
        while (!parts.isEmpty() && parts.getLast().trim().isEmpty()) {
            parts.removeLast();
        }
        if (type.startsWith("application/x-www-form-urlencoded")) {
            return String.join("", parts.stream().map(String::trim).toList());
        }
        return String.join(type.startsWith("multipart/") ? "\r\n" : "\n", parts);
    }

    private static String valueOf(List<Map.Entry<String, String>> headers, String name) {
        return headers.stream().filter(header -> header.getKey().equalsIgnoreCase(name)).map(Map.Entry::getValue).findFirst().orElse("");
    }

    private String line() {
        return lines.get(index).trim();
    }

    private boolean isInRequest() {
        return index < lines.size() && !line().startsWith("###");
    }

    private boolean isComment() {
        return line().startsWith("#") || line().startsWith("//");
    }

    private String fill(String text) throws Failure {
        return placeholders.fill(text, place());
    }

    private String place() {
        return name + ", line " + (index + 1);
    }
}
