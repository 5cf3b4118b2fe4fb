// SPDX-License-Identifier: GPL-2.0-only

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.security.GeneralSecurityException;

import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;

/** Answers each line of its input with a line of {@code name=value} words, except for {@code checkpoint}. */
public final class App implements Resource {
    private static final App INSTANCE = new App();

    private final Heap heap = new Heap();
    private Generators generators;
    private volatile String callbacks = "";

    private App() { }

    public static void main(String[] args) throws Exception {
        Core.getGlobalContext().register(INSTANCE);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String request; (request = requests.readLine()) != null; ) {
            if (request.equals("checkpoint")) {
                Core.checkpointRestore();
            } else {
                System.out.println(INSTANCE.answer(request));
            }
        }
    }

    private String answer(String request) throws GeneralSecurityException {
        String[] words = request.split(" ");
        return switch (words[0]) {
            case "churn" -> "allocated=" + heap.churn(Integer.parseInt(words[1]));
            case "verify" -> "intact=" + heap.isIntact();
            case "warm" -> generators().warm();
            case "draw" -> generators().draw();
            case "loops" -> Loops.run();
            case "state" -> String.join(" ",
                    "callbacks=" + callbacks,
                    "user=" + System.getProperty("user.name"),
                    "property=" + System.getProperty("clone"),
                    "variable=" + System.getenv("CLONE"),
                    "millis=" + System.currentTimeMillis(),
                    "nanos=" + System.nanoTime());
            default -> throw new IllegalArgumentException(request);
        };
    }

    private Generators generators() throws GeneralSecurityException {
        if (generators == null) {
            generators = new Generators();
        }
        return generators;
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) {
        callbacks += "before,";
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) {
        callbacks += "after:" + System.getProperty("clone") + ":" + System.getenv("CLONE");
    }
}
