// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/** A coroutine makes nonces ahead, for session ids among others. A copy replaces each one that is not handed out yet. */
public final class Ktor implements Adapter {
    private static final String GENERATOR = "util.NonceKt$nonceGeneratorJob$1";

    @Override
    public String name() {
        return "ktor";
    }

    @Override
    public Versions versions() {
        return new Versions("ktor-utils-jvm", "2.3.2", "3");
    }

    @Override
    public List<String> classes() {
        return List.of(GENERATOR);
    }

    @Override
    public List<String> coveredDraws() {
        return List.of("util.NonceKt");
    }

    @Override
    public boolean renewsOriginal() {
        return true;
    }

    @Override
    public void plan(Library library) {
        library.notWhileIn(GENERATOR);
        library.notWhileIn("util.CryptoKt__CryptoJvmKt");
        for (Live generator : library.instances(GENERATOR)) {
            // Its local variables are fields.
            for (Live local : generator.fields()) {
                if (local.value() instanceof String[]) {
                    renewNonces(library, local);
                } else if (local.value() instanceof ArrayList) {
                    renewNonces(library, local.get("elementData"));
                } else if (!local.isNull() && local.className().contains(".channels.")) {
                    renewChannel(library, local);
                }
            }
        }
    }

    private static void renewChannel(Library library, Live channel) {
        Live segment = atomic(channel, "receiveSegment");
        while (!segment.isNull()) {
            renewNonces(library, segment.get("data").get("array"));
            segment = atomic(segment, "_next");
        }
    }

    /** The name depends on the version of the plug-in that has turned an atomic variable into a field. */
    private static Live atomic(Live object, String name) {
        return object.get(object.has(name) ? name : name + "$volatile");
    }

    private static void renewNonces(Library library, Live array) {
        List<Live> elements = array.elements();
        for (int i = 0; i < elements.size(); i++) {
            if (elements.get(i).value() instanceof String nonce) {
                int bytes = nonce.length() / 2;
                array.renew(i, () -> HexFormat.of().formatHex(library.randomBytes(bytes)));
            }
        }
    }
}
