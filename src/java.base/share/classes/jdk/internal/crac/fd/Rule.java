// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/**
 * One rule of a policy file.
 *
 * @param place its file and first line
 * @param conditions what its type and its selectors ask of a descriptor
 */
record Rule(String place, Action action, boolean warn, List<Predicate<Descriptor>> conditions) {
    enum Action {
        ERROR, IGNORE, CLOSE, REOPEN, UNCHANGED, APPEND;

        boolean suits(Selectors.Type type) {
            return switch (this) {
                case ERROR, IGNORE, CLOSE -> true;
                case REOPEN -> type == Selectors.Type.FILE || type == Selectors.Type.SOCKET;
                case UNCHANGED, APPEND -> type == Selectors.Type.FILE;
            };
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    boolean matches(Descriptor descriptor) {
        for (Predicate<Descriptor> condition : conditions) {
            if (!condition.test(descriptor)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public String toString() {
        return "the rule at " + place;
    }
}
