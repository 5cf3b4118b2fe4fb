// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Applies rules to the files that are mapped, whose descriptors are often closed. */
final class SharedMappings {
    private SharedMappings() { }

    /** The files with a shared mapping whose rule says reopen. The others must be unchanged at a restore. */
    static List<String> allowedToChange(Policy policy) throws IOException {
        if (policy.rules().stream().noneMatch(SharedMappings::reopens)) {
            return List.of();
        }
        try (InputStream maps = new FileInputStream("/proc/self/maps")) {
            // The addresses, the mode, the offset, the device, the inode and the path.
            return NativeDescriptors.decode(maps.readAllBytes()).lines().map(line -> line.split(" +", 6))
                .filter(words -> words.length == 6 && words[1].endsWith("s")).map(words -> words[5]).distinct()
                .filter(path -> reopens(policy.ruleFor(new Descriptor(-1, 0, NativeDescriptors.REGULAR, path, false, null, null))))
                .toList();
        }
    }

    private static boolean reopens(Rule rule) {
        return rule != null && rule.action() == Rule.Action.REOPEN;
    }
}
