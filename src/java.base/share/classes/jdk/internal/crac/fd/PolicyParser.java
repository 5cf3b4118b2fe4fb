// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Turns the text of a policy file into rules. */
final class PolicyParser {
    private static final Pattern COMMENT = Pattern.compile("(?:^|\\h)#");

    private record Field(String place, String key, String value) { }

    private final List<Rule> rules = new ArrayList<>();
    private final List<PolicyException> mistakes = new ArrayList<>();
    private final Map<String, Field> fields = new LinkedHashMap<>();
    private boolean spoiled;

    private PolicyParser() { }

    static Policy parse(String file, byte[] bytes) {
        ByteBuffer input = ByteBuffer.wrap(bytes);
        String text;
        try {
            text = StandardCharsets.UTF_8.newDecoder().decode(input).toString();
        } catch (CharacterCodingException e) {
            long line = new String(bytes, 0, input.position() + 1, StandardCharsets.UTF_8).lines().count();
            return Policy.unusable(file + ":" + line, "this is not UTF-8 text; save the file as UTF-8");
        }
        PolicyParser parser = new PolicyParser();
        int number = 0;
        for (String line : text.lines().toList()) {
            parser.read(file + ":" + ++number, trim(COMMENT.split(trim(line), 2)[0]));
        }
        parser.endRule();
        return new Policy(parser.rules, parser.mistakes);
    }

    // Text that is copied from a web page brings no-break spaces, and files
    // that are joined bring a byte order mark each.
    private static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isBlank(text.charAt(start))) {
            start++;
        }
        while (start < end && isBlank(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isBlank(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\uFEFF';
    }

    private void read(String place, String line) {
        if (line.equals("---")) {
            endRule();
        } else if (!line.isEmpty()) {
            try {
                addField(place, line);
            } catch (PolicyException e) {
                // One mistake a rule: the others tend to follow from it.
                if (!spoiled) {
                    mistakes.add(e);
                }
                spoiled = true;
            }
        }
    }

    private void addField(String place, String line) throws PolicyException {
        int colon = line.indexOf(':');
        if (colon <= 0) {
            throw new PolicyException(place, "expected 'key: value' or '---', but found '" + line + "'");
        }
        Field field = new Field(place, trim(line.substring(0, colon)), trim(line.substring(colon + 1)));
        if (field.value.isEmpty()) {
            throw new PolicyException(place, "'" + field.key + "' has no value");
        } else if (isQuoted(field.value)) {
            throw new PolicyException(place, "values take no quotes; remove those of " + field.value);
        } else if (fields.putIfAbsent(field.key.toLowerCase(Locale.ROOT), field) != null) {
            throw new PolicyException(place, "'" + field.key + "' appears twice in one rule; put --- between rules");
        }
    }

    private static boolean isQuoted(String value) {
        String quotes = "\"'\u2018\u2019\u201C\u201D";
        return quotes.indexOf(value.charAt(0)) >= 0 && quotes.indexOf(value.charAt(value.length() - 1)) >= 0;
    }

    private void endRule() {
        if (!fields.isEmpty() && !spoiled) {
            try {
                rules.add(buildRule(fields.values().iterator().next().place));
            } catch (PolicyException e) {
                mistakes.add(e);
            }
        }
        fields.clear();
        spoiled = false;
    }

    private Rule buildRule(String place) throws PolicyException {
        Selectors.Type type = choose(place, "type", Selectors.Type.values());
        Rule.Action action = choose(place, "action", Rule.Action.values());
        if (!action.suits(type)) {
            throw new PolicyException(place, action == Rule.Action.REOPEN
                ? "a " + type + " rule cannot reopen; use error, ignore or close"
                : "only a file rule can have the action " + action);
        }
        boolean warn = true;
        List<Predicate<Descriptor>> selectors = new ArrayList<>();
        for (Field field : fields.values()) {
            try {
                if (field.key.equalsIgnoreCase("warn")) {
                    warn = Selectors.bool(field.value);
                } else {
                    selectors.add(Selectors.of(type, field.key, field.value));
                }
            } catch (IllegalArgumentException e) {
                throw new PolicyException(field.place, "'" + field.key + ": " + field.value + "': " + e.getMessage());
            }
        }
        selectors.addFirst(Selectors.ofType(type, !selectors.isEmpty()));
        return new Rule(place, action, warn, selectors);
    }

    private <T> T choose(String place, String key, T[] choices) throws PolicyException {
        Field field = fields.remove(key);
        if (field == null) {
            throw new PolicyException(place, "this rule has no '" + key + "'; give one of " + List.of(choices));
        }
        for (T choice : choices) {
            if (choice.toString().equalsIgnoreCase(field.value)) {
                return choice;
            }
        }
        throw new PolicyException(field.place,
                                  "unknown " + key + " '" + field.value + "'; give one of " + List.of(choices));
    }
}
