// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.quarkus;

import io.quarkus.vertx.http.HttpServerStart;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Singleton;

/** Says when the port is open. Quarkus fires its StartupEvent earlier than that. */
@Singleton
class ReadyLine {
    void print(@ObservesAsync HttpServerStart event) {
        System.out.println("READY");
    }
}
