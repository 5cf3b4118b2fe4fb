// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.servers;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PfxOptions;
import io.vertx.core.transport.Transport;

/** Answers on Netty's native transport, each time from a timer of the event loop. */
public final class VertxServer {
    private VertxServer() { }

    public static void main(String[] args) {
        Vertx vertx = Vertx.builder().withTransport(Transport.EPOLL).build();
        if (!vertx.isNativeTransportEnabled()) {
            throw new IllegalStateException(vertx.unavailableNativeTransportCause());
        }
        HttpServerOptions options = new HttpServerOptions();
        if (System.getProperty("keys") != null) {
            options.setSsl(true).setUseAlpn(true)
                   .setKeyCertOptions(new PfxOptions().setPath(System.getProperty("keys")).setPassword("changeit"));
        }
        vertx.createHttpServer(options)
             .requestHandler(request -> vertx.setTimer(Long.parseLong(request.getParam("millis", "1")),
                                                       _ -> request.response().end("hello")))
             .listen(Integer.getInteger("port"), "127.0.0.1").await();
    }
}
