// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import jdk.internal.crac.Attempt;
import jdk.internal.crac.CracVM;
import jdk.internal.crac.Epoch;
import jdk.internal.crac.libraries.Adapters;

/** Leads all adapters through one checkpoint. It is public for the JDK, and no part of the API. */
public final class AdapterSet implements Adapters {
    private static final int PATIENCE_SECONDS = 10;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final List<Adapter> adapters = new ArrayList<>();
    private final List<String> watched = new ArrayList<>();
    private final List<String> signs = new ArrayList<>();
    private final List<Library> plans = new ArrayList<>();
    private final int seedings = Epoch.seedings();

    /** Makes the adapters that have these classes, and leaves out those with these names. */
    public AdapterSet(List<String> classNames, List<String> off) {
        for (String className : classNames) {
            adapters.add(create(className));
        }
        List<String> names = adapters.stream().map(Adapter::name).toList();
        for (String name : off) {
            if (!names.contains(name)) {
                throw new IllegalArgumentException("-Djdk.crac.adapters.off names " + name + ", but the adapters are " + String.join(", ", names));
            }
        }
        adapters.removeIf(adapter -> off.contains(adapter.name()));
        for (Adapter adapter : adapters) {
            watched.addAll(adapter.classes());
            signs.addAll(adapter.signs());
        }
    }

    private static Adapter create(String className) {
        try {
            return (Adapter) Class.forName(className).getConstructor().newInstance();
        } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
            throw new IllegalArgumentException("Cannot make the adapter " + className + ": " + (e.getCause() != null ? e.getCause() : e), e);
        }
    }

    @Override
    public List<String> watchedClasses() {
        return signs;
    }

    @Override
    public List<String> prepare() {
        Findings findings = new Findings(watched);
        List<String> names = new ArrayList<>();
        for (Adapter adapter : adapters) {
            if (findings.hasAny(adapter)) {
                names.add(adapter.name());
                rehearse(adapter, findings);
            }
        }
        return names;
    }

    /** This loads the classes that the plan needs, for which a held thread could own a lock. */
    private static void rehearse(Adapter adapter, Findings findings) {
        try {
            checkVersion(adapter, findings);
            adapter.beforeCheckpoint(new Library(adapter, findings));
            adapter.plan(new Library(adapter, findings));
        } catch (Exception | LinkageError e) {
            // The objects are changing. The plan that counts will find what stands in the way.
        }
    }

    @Override
    public boolean explainsDraw(String className) {
        List<String> known = new ArrayList<>(HarmlessDraws.NAMES);
        adapters.forEach(adapter -> known.addAll(adapter.coveredDraws()));
        return known.stream().anyMatch(part -> Names.isWithin(className, part));
    }

    @Override
    public String holdAndPlan() {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (true) {
            Refusal refusal = CracVM.holdThreads() ? planAll() : Refusal.notYet("A thread cannot be held for the adapters");
            if (refusal == null) {
                return null;
            }
            CracVM.releaseThreads();
            plans.clear();
            if (!refusal.mayPass() || System.nanoTime() - deadline > 0) {
                return refusal.getMessage();
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    private Refusal planAll() {
        Findings findings = new Findings(watched);
        for (Adapter adapter : adapters) {
            try {
                if (findings.hasAny(adapter)) {
                    checkVersion(adapter, findings);
                    Library library = new Library(adapter, findings);
                    adapter.plan(library);
                    plans.add(library);
                }
            } catch (Exception | LinkageError e) {
                return explain(adapter, e);
            }
        }
        return null;
    }

    private static void checkVersion(Adapter adapter, Findings findings) {
        for (String ending : adapter.classes()) {
            for (Class<?> type : findings.classes(ending)) {
                String version = adapter.versions().of(type);
                if (version != null && !adapter.versions().has(version)) {
                    throw new Misfit(type.getName() + " is of version " + version);
                }
                findings.checkInitialized(type);
            }
        }
    }

    private static Refusal explain(Adapter adapter, Throwable problem) {
        String start = "The adapter " + adapter.name();
        String end = ". With -Djdk.crac.adapters.off=" + adapter.name() + ", copies get the library's objects as they are";
        return switch (problem) {
            case Refusal refusal when refusal.mayPass() ->
                Refusal.notYet(start + " has waited for " + PATIENCE_SECONDS + " seconds, but " + refusal.getMessage() + end);
            case Refusal refusal -> Refusal.because(start + " refuses the checkpoint: " + refusal.getMessage() + end);
            case Misfit misfit -> Refusal.because(start + " does not recognise this version of its library: " + misfit.getMessage()
                                                  + ". It fits " + adapter.versions() + end);
            default -> Refusal.because(start + " has failed with " + problem + end);
        };
    }

    @Override
    public void renew(boolean isCopy) {
        // If no image was attempted, as in a dry run, there is no entropy to renew anything with.
        boolean isReseeded = Epoch.seedings() != seedings;
        for (Library plan : plans) {
            if (isCopy || (isReseeded && plan.adapter().renewsOriginal())) {
                makeChanges(plan);
            }
            plan.changes().clear();
        }
    }

    /** A library that is half renewed must not be used, not even by shutdown hooks. */
    private static void makeChanges(Library plan) {
        try {
            for (Runnable change : plan.changes()) {
                change.run();
            }
        } catch (RuntimeException | Error e) {
            // A held thread may own the lock of System.err.
            new PrintStream(new FileOutputStream(FileDescriptor.err), true).println("Error: the adapter " + plan.adapter().name() + " has failed with " + e);
            Runtime.getRuntime().halt(1);
        }
    }

    @Override
    public void afterRestore(Attempt attempt) {
        for (Library plan : plans) {
            for (Callable<?> step : plan.laterSteps()) {
                try {
                    step.call();
                } catch (Exception e) {
                    attempt.fail(new IllegalStateException("The adapter " + plan.adapter().name() + " has failed", e));
                }
            }
        }
        plans.clear();
    }
}
