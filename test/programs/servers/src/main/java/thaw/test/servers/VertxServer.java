// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.servers;

import io.vertx.core.Vertx;
import io.vertx.core.transport.Transport;

/** Answers on Netty's native transport, each time from a timer of the event loop. */
public final class VertxServer {
    private VertxServer() { }

    public static void main(String[] args) {
        Vertx vertx = Vertx.builder().withTransport(Transport.EPOLL).build();
        if (!vertx.isNativeTransportEnabled()) {
            throw new IllegalStateException(vertx.unavailableNativeTransportCause());
        }
        vertx.createHttpServer()
             .requestHandler(request -> vertx.setTimer(1, _ -> request.response().end("hello")))
             .listen(Integer.getInteger("port"), "127.0.0.1").await();
    }
}
