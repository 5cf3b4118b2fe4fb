// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

import sun.nio.fs.Globs;

/** The conditions that a rule's lines stand for. A bad line throws IllegalArgumentException. */
final class Selectors {
    enum Type {
        FILE("path"),
        PIPE,
        SOCKET("family", "localAddress", "localPort", "remoteAddress", "remotePort", "localPath", "remotePath",
               "listening"),
        FILEDESCRIPTOR("value", "regex");

        private final List<String> keys;

        Type(String... keys) {
            this.keys = List.of(keys);
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final Pattern HOST_NAME = Pattern.compile("(?=.*[A-Za-z])[\\w.-]+");

    private Selectors() { }

    static Predicate<Descriptor> ofType(Type type, boolean hasSelectors) {
        return switch (type) {
            case FILE -> Descriptor::isFile;
            case PIPE -> Descriptor::isPipe;
            case SOCKET -> d -> d.socket() != null;
            // A catch-all for raw descriptors must not shadow the rules for Java's files and sockets.
            case FILEDESCRIPTOR -> d -> hasSelectors || d.owner() == null;
        };
    }

    static Predicate<Descriptor> of(Type type, String spelling, String value) {
        String key = type.keys.stream().filter(spelling::equalsIgnoreCase).findAny().orElseThrow(
            () -> new IllegalArgumentException("a " + type + " rule has no such key; it takes type, action, warn"
                                               + (type.keys.isEmpty() ? "" : ", " + String.join(", ", type.keys))));
        if (value.equals("*")) {
            return _ -> true;
        }
        try {
            return switch (key) {
                case "path" -> path(glob(value));
                case "family" -> family(value);
                case "localAddress" -> on(d -> d.socket().local(), address(value));
                case "remoteAddress" -> on(d -> d.socket().remote(), address(value));
                case "localPort" -> on(d -> d.socket().local(), port(value));
                case "remotePort" -> on(d -> d.socket().remote(), port(value));
                case "localPath" -> on(d -> d.socket().localPath(), glob(value));
                case "remotePath" -> on(d -> d.socket().remotePath(), glob(value));
                case "listening" -> on(d -> d.socket().listening(), Predicate.isEqual(bool(value)));
                case "value" -> on(Descriptor::fd, Predicate.isEqual(number(value, Integer.MAX_VALUE)));
                case "regex" -> on(Descriptor::description, Pattern.compile(value).asPredicate());
                default -> throw new InternalError(key);
            };
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("bad pattern: " + e.getDescription());
        }
    }

    static boolean bool(String value) {
        if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("expected true or false");
        }
        return Boolean.parseBoolean(value);
    }

    private static <T> Predicate<Descriptor> on(Function<Descriptor, T> property, Predicate<T> condition) {
        return descriptor -> {
            T value = property.apply(descriptor);
            return value != null && condition.test(value);
        };
    }

    private static Predicate<String> glob(String glob) {
        return Pattern.compile(Globs.toUnixRegexPattern(glob), Pattern.DOTALL).asMatchPredicate();
    }

    // The kernel's path is absolute and has no links in it; a rule may use the application's spelling instead.
    private static Predicate<Descriptor> path(Predicate<String> glob) {
        String directory = new File("").getAbsolutePath().replaceFirst("/?$", "/");
        return d -> {
            String given = d.owner() == null ? null : d.owner().path();
            return glob.test(d.target())
                || d.target().startsWith(directory) && glob.test(d.target().substring(directory.length()))
                || given != null && (glob.test(given) || glob.test(new File(given).getAbsolutePath()));
        };
    }

    private static Predicate<Descriptor> family(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "ip", "inet" -> d -> d.socket().family() == Endpoints.Family.IP;
            case "ipv4", "inet4" -> d -> d.socket().isIPv4();
            case "ipv6", "inet6" -> d -> d.socket().isIPv6();
            case "unix" -> d -> d.socket().family() == Endpoints.Family.UNIX;
            default -> throw new IllegalArgumentException("expected ip, inet, ipv4, inet4, ipv6, inet6 or unix");
        };
    }

    private static Predicate<InetSocketAddress> address(String value) {
        if (value.equalsIgnoreCase("localhost")) {
            return end -> end.getAddress().isLoopbackAddress();
        } else if (HOST_NAME.matcher(value).matches()) {
            return end -> resolvesTo(value, end.getAddress());
        }
        InetAddress address;
        try {
            address = InetAddress.ofLiteral(value);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("expected an IP address or a host name, without a port");
        }
        // Java binds 0.0.0.0 as the IPv6 wildcard.
        return address.isAnyLocalAddress() ? end -> end.getAddress().isAnyLocalAddress()
                                           : end -> end.getAddress().equals(address);
    }

    private static boolean resolvesTo(String host, InetAddress address) {
        try {
            return List.of(InetAddress.getAllByName(host)).contains(address);
        } catch (UnknownHostException e) {
            return false;
        }
    }

    private static Predicate<InetSocketAddress> port(String value) {
        int port = number(value, 0xffff);
        return end -> end.getPort() == port;
    }

    private static int number(String value, int max) {
        if (!value.matches("\\d{1,10}") || Long.parseLong(value) > max) {
            throw new IllegalArgumentException("expected * or a number from 0 to " + max);
        }
        return Integer.parseInt(value);
    }
}
