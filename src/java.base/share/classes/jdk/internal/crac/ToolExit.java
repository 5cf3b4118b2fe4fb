// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.io.File;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import jdk.internal.crac.files.TemporaryFiles;

/**
 * What a tool's warm-up has left to do at its exit. The warm-up does that itself, after the checkpoint. A run has its
 * own hooks, and of the warm-up's only those that the tool adds once for all of its runs.
 */
final class ToolExit {
    /** As an adder, it stands for all of them. */
    private static final String INITIALIZERS = "<clinit>";

    private record Hook(String adder, Thread thread) { }

    private final List<Hook> hooks = new ArrayList<>();
    private final Set<String> addersOfThisRun = new HashSet<>();
    private List<String> filesToDelete = List.of();

    synchronized void adding(Thread hook) {
        String adder = CracVM.nameOfLast(CracVM.callers()) + (CracVM.isInitializing() ? "." + INITIALIZERS : "");
        if (Epoch.isCopy()) {
            addersOfThisRun.add(adder);
        } else {
            hooks.add(new Hook(adder, hook));
        }
    }

    /** Before the checkpoint. */
    synchronized void setAside() throws ReflectiveOperationException {
        hooks.removeIf(hook -> !Runtime.getRuntime().removeShutdownHook(hook.thread));
        Class<?> holder = Class.forName("java.io.DeleteOnExitHook");
        Field field = holder.getDeclaredField("files");
        field.setAccessible(true);
        synchronized (holder) {
            @SuppressWarnings("unchecked")
            Collection<String> files = (Collection<String>) field.get(null);
            // Each run gets the temporary files that the image carries, and so has to remove them.
            filesToDelete = files.stream().filter(file -> !file.startsWith("/") || !TemporaryFiles.covers(file)).toList();
            files.removeAll(filesToDelete);
        }
    }

    /** In the warm-up, after the checkpoint. */
    void takeBack() {
        keep(adders());
        for (String file : filesToDelete) {
            new File(file).deleteOnExit();
        }
    }

    private synchronized Set<String> adders() {
        Set<String> adders = new HashSet<>();
        for (Hook hook : hooks) {
            adders.add(hook.adder);
        }
        return adders;
    }

    /** In the copy that proves the image: who has added a hook in the warm-up, and none in this run. */
    synchronized Set<String> addedOnce() {
        Set<String> adders = adders();
        adders.removeAll(addersOfThisRun);
        return adders;
    }

    synchronized void keep(Collection<String> adders) {
        for (Hook hook : hooks.toArray(new Hook[0])) {
            if (adders.contains(hook.adder) || adders.contains(INITIALIZERS) && hook.adder.endsWith(INITIALIZERS)) {
                Runtime.getRuntime().addShutdownHook(hook.thread);
            }
        }
    }
}
