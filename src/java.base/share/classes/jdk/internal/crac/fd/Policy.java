// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

import jdk.internal.crac.Attempt;

/** The rules of the policy file, and the mistakes in it. A rule with a mistake is left out. */
record Policy(List<Rule> rules, List<PolicyException> mistakes) {
    static final String PROPERTY = "jdk.crac.resource-policies";

    private static final int MAX_BYTES = 1 << 20;

    /** Reads the file that jcmd or else the system property names, if there is one. */
    static Policy load(Attempt attempt) {
        return attempt.policyFile().isEmpty() ? load() : load(attempt.policyFile(), "policy");
    }

    static Policy load() {
        return load(System.getProperty(PROPERTY, ""), "-D" + PROPERTY);
    }

    private static Policy load(String file, String source) {
        if (file.isEmpty()) {
            return new Policy(List.of(), List.of());
        }
        try (InputStream in = new FileInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            return bytes.length > MAX_BYTES ? unusable(file, "a policy file may hold at most 1 MiB")
                                            : PolicyParser.parse(file, bytes);
        } catch (IOException e) {
            return unusable(file, "cannot read the file that " + source + " names: " + e.getMessage()
                + (new File(file).isAbsolute() ? "" : "; the JVM's working directory is " + new File("").getAbsolutePath()));
        }
    }

    static Policy unusable(String place, String cause) {
        return new Policy(List.of(), List.of(new PolicyException(place, cause)));
    }

    /** The first rule that matches, or null. */
    Rule ruleFor(Descriptor descriptor) {
        for (Rule rule : rules) {
            if (rule.matches(descriptor)) {
                return rule;
            }
        }
        return null;
    }
}
