// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.micronaut;

import io.micronaut.runtime.Micronaut;

/** Leaves the checkpoint entirely to micronaut-crac. */
public final class App {
    private App() {
    }

    public static void main(String[] args) {
        Micronaut.run(App.class, args);
        System.out.println("READY");
    }
}
