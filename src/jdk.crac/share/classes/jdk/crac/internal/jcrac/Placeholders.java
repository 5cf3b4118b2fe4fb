// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The variables of a file of requests, such as <code>{{host}}</code> and <code>{{$uuid}}</code>. */
final class Placeholders {
    private static final Pattern ANY = Pattern.compile("\\{\\{\\s*([$\\w][^{}\\n]*?)\\s*}}");
    private static final Pattern ENVIRONMENT = Pattern.compile("\\$(?:env\\.|processEnv +)(\\S+)");
    private static final Pattern RANGE = Pattern.compile("\\$(?:randomInt +|random\\.integer\\()(-?\\d{1,9})[, ]+(-?\\d{1,9})\\)?");
    private static final int RANDOM_INTEGERS = 1000;

    private final Map<String, String> values = new HashMap<>();

    void define(String name, String value) {
        values.put(name, value);
    }

    /** Fills in all but those that change with each request. */
    String fill(String text, String place) throws Failure {
        StringBuilder filled = new StringBuilder();
        Matcher found = ANY.matcher(text);
        while (found.find()) {
            String value = changingValue(found.group(1)) != null ? found.group() : valueOf(found.group(1), place);
            found.appendReplacement(filled, Matcher.quoteReplacement(value));
            if (filled.length() > RequestFile.MAX_BYTES) {
                throw new Failure.Usage(place + ": its variables make it longer than " + (RequestFile.MAX_BYTES >> 20) + " MiB");
            }
        }
        return found.appendTail(filled).toString();
    }

    private String valueOf(String name, String place) throws Failure {
        Matcher variable = ENVIRONMENT.matcher(name);
        if (variable.matches()) {
            String value = System.getenv(variable.group(1));
            if (value == null) {
                throw new Failure.Usage(place + ": the environment has no variable " + variable.group(1));
            }
            return new String(value.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
        }
        if (!values.containsKey(name)) {
            String advice = name.startsWith("$") ? "is not supported" : "has no value; define it with a line @" + name + " = VALUE";
            throw new Failure.Usage(place + ": {{" + name + "}} " + advice);
        }
        return values.get(name);
    }

    static String fillChanging(String text) {
        return ANY.matcher(text).replaceAll(found -> {
            String value = changingValue(found.group(1));
            return Matcher.quoteReplacement(value != null ? value : found.group());
        });
    }

    /** Or null. */
    private static String changingValue(String name) {
        Matcher range = RANGE.matcher(name);
        if (range.matches()) {
            int least = Integer.parseInt(range.group(1));
            int bound = Integer.parseInt(range.group(2));
            return least < bound ? Integer.toString(ThreadLocalRandom.current().nextInt(least, bound)) : null;
        }
        return switch (name) {
            case "$uuid", "$guid", "$random.uuid" -> UUID.randomUUID().toString();
            case "$timestamp" -> Long.toString(Instant.now().getEpochSecond());
            case "$isoTimestamp" -> Instant.now().toString();
            case "$randomInt" -> Integer.toString(ThreadLocalRandom.current().nextInt(RANDOM_INTEGERS));
            default -> null;
        };
    }
}
