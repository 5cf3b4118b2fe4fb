// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.security.SecureRandom;
import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/**
 * The generators that its builders make do not pass through {@code SecureRandom}'s methods, where the JDK varies
 * those of its provider. So a copy drops their state, and they make a new one from their source of entropy.
 */
public final class BouncyCastle implements Adapter {
    private static final String GENERATOR = "crypto.prng.SP800SecureRandom";
    private static final String OLD_GENERATOR = "crypto.prng.X931RNG";

    @Override
    public String name() {
        return "bouncycastle";
    }

    @Override
    public Versions versions() {
        return new Versions("bcprov-\\w+", "1.60", "1");
    }

    @Override
    public List<String> classes() {
        return List.of(GENERATOR, OLD_GENERATOR);
    }

    @Override
    public List<String> coveredDraws() {
        // It draws there for whoever has called it, and the JDK records that caller.
        return List.of("bouncycastle.jcajce.provider.");
    }

    @Override
    public boolean renewsOriginal() {
        return true;
    }

    @Override
    public void plan(Library library) {
        library.notWhileIn("crypto.prng.");
        for (Live generator : library.instances(GENERATOR)) {
            if (isFresh(generator.get("entropySource"))) {
                generator.set("drbg", null);
            }
        }
        for (Live generator : library.instances(OLD_GENERATOR)) {
            if (isFresh(generator.get("entropySource"))) {
                generator.set("V", null);
            }
        }
    }

    /** It takes seeds from a {@code SecureRandom}. Any other source is the application's, and may be a constant. */
    private static boolean isFresh(Live source) {
        if (!source.className().contains(".BasicEntropySourceProvider$")) {
            return false;
        }
        Live random = source.get("this$0").get("_sr");
        return random.className().endsWith(GENERATOR) ? isFresh(random.get("entropySource")) : random.value().getClass() == SecureRandom.class;
    }
}
