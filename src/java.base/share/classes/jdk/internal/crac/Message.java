// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A message of HotSpot's crac_protocol.h, in the platform's encoding. */
public final class Message {
    static final Charset ENCODING = Charset.forName(System.getProperty("sun.jnu.encoding"));

    private byte[] bytes;
    private int size;

    Message(byte[] bytes) {
        this.bytes = bytes;
        this.size = bytes.length;
    }

    /** Creates an empty one. */
    public Message() {
        this(new byte[0]);
    }

    /** Adds a field. */
    public void add(Key key, Object value) {
        byte[] field = (key.wireName() + '=' + value + '\0').getBytes(ENCODING);
        if (size + field.length > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (size + field.length));
        }
        System.arraycopy(field, 0, bytes, size, field.length);
        size += field.length;
    }

    byte[] encoded() {
        return Arrays.copyOf(bytes, size);
    }

    Outcome outcome() {
        String name = get(Key.OUTCOME);
        for (Outcome outcome : Outcome.values()) {
            if (outcome.wireName().equals(name)) {
                return outcome;
            }
        }
        return Outcome.FAILED;
    }

    /** The values of a key, in order. */
    public List<String> all(Key key) {
        String name = key.wireName();
        List<String> values = new ArrayList<>();
        for (int start = 0, end; start < size; start = end + 1) {
            for (end = start; bytes[end] != 0; ) {
                end++;
            }
            if (hasKey(start, name)) {
                int value = start + name.length() + 1;
                values.add(new String(bytes, value, end - value, ENCODING));
            }
        }
        return values;
    }

    /** The last value of a key, or an empty string. */
    public String get(Key key) {
        List<String> values = all(key);
        return values.isEmpty() ? "" : values.getLast();
    }

    private boolean hasKey(int start, String key) {
        for (int i = 0; i < key.length(); i++) {
            if (bytes[start + i] != key.charAt(i)) {
                return false;
            }
        }
        return bytes[start + key.length()] == '=';
    }
}
