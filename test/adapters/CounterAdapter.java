// SPDX-License-Identifier: GPL-2.0-only

import java.util.List;
import java.util.concurrent.locks.LockSupport;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/** An adapter as a user writes it. It is slow in a copy, so that a thread which is not held would get ahead of it. */
public final class CounterAdapter implements Adapter {
    private static final String COUNTER = "acme.Counter";

    /** For the JDK. */
    public CounterAdapter() { }

    @Override
    public String name() {
        return "acme";
    }

    @Override
    public Versions versions() {
        return new Versions("acme-counter", "1.2", "2");
    }

    @Override
    public List<String> classes() {
        return List.of(COUNTER);
    }

    @Override
    public void plan(Library library) {
        library.change(() -> LockSupport.parkNanos(50_000_000));
        for (Live statics : library.statics(COUNTER)) {
            statics.renew("PROCESS", library::randomLong);
        }
        for (Live counter : library.instances(COUNTER)) {
            if (counter.get("isStuck").isTrue()) {
                library.notWhileIn(COUNTER, "work");
            }
            counter.set("isRenewed", true);
        }
    }
}
