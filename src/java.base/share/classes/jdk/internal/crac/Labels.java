// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;

/** The labels and metrics of an image. */
final class Labels {
    private final Map<String, String> labels = new LinkedHashMap<>();
    private final Map<String, String> metrics = new LinkedHashMap<>();

    /** Of two values, jcmd's wins over the property's, and that over the flag's. */
    Labels(Message request) throws CheckpointFailure {
        for (String list : new String[] { CracVM.flag("CRaCImageLabels"), System.getProperty("jdk.crac.labels"), request.get(Key.LABELS) }) {
            for (String item : CracVM.items(list)) {
                String[] parts = split(item);
                String value = parts.length == 1 ? System.getenv(parts[0])
                    : parts[1].startsWith("$") ? System.getenv(parts[1].substring(1)) : parts[1];
                if (value != null) {
                    labels.put(parts[0], value);
                }
            }
        }
        for (String item : CracVM.items(request.get(Key.METRICS))) {
            String[] parts = split(item);
            try {
                metrics.put(parts[0], new BigDecimal(parts.length == 1 ? "" : parts[1]).toString());
            } catch (NumberFormatException e) {
                throw new CheckpointFailure("A metric is NAME=NUMBER, not '" + item + "'");
            }
        }
    }

    private static String[] split(String item) throws CheckpointFailure {
        if (item.startsWith("=")) {
            throw new CheckpointFailure("The label or metric '" + item + "' has no name");
        }
        return item.split("\\s*=\\s*", 2);
    }

    void describe(Message fields) {
        labels.forEach((name, value) -> fields.add(Key.LABEL, name + "=" + value));
        metrics.forEach((name, value) -> fields.add(Key.METRIC, name + "=" + value));
    }
}
