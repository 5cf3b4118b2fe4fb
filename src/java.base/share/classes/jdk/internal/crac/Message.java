// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/**
 * The fields that the engine and the VM exchange: {@code key=value} strings in
 * the platform's encoding, each ended by a zero byte. A key may repeat.
 */
final class Message {
    private static final Charset ENCODING = Charset.forName(System.getProperty("sun.jnu.encoding"));

    private final byte[] bytes;

    Message(byte[] bytes) {
        this.bytes = bytes;
    }

    static byte[] encode(List<String> fields) {
        StringBuilder text = new StringBuilder();
        for (String field : fields) {
            text.append(field).append('\0');
        }
        return text.toString().getBytes(ENCODING);
    }

    /** The values of a key, in order. */
    List<String> all(String key) {
        List<String> values = new ArrayList<>();
        for (int start = 0, end; start < bytes.length; start = end + 1) {
            for (end = start; bytes[end] != 0; ) {
                end++;
            }
            if (hasKey(start, key)) {
                int value = start + key.length() + 1;
                values.add(new String(bytes, value, end - value, ENCODING));
            }
        }
        return values;
    }

    /** The last value of a key, or an empty string. */
    String get(String key) {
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
