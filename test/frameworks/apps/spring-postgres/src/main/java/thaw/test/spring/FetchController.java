// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.spring;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Calls a URL with both of the JDK's HTTP clients, and so leaves an idle keep-alive connection in each. */
@RestController
class FetchController {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    /** Answers with the two bodies, a newline between them. */
    @GetMapping("/fetch")
    String fetch(@RequestParam URI url) throws IOException, InterruptedException {
        // HttpClient goes first because it rejects every scheme but http and https.
        String fromClient = viaHttpClient(url);
        return viaUrlConnection(url) + "\n" + fromClient;
    }

    private String viaHttpClient(URI url) throws IOException, InterruptedException {
        return client.send(HttpRequest.newBuilder(url).timeout(TIMEOUT).build(), BodyHandlers.ofString()).body();
    }

    private static String viaUrlConnection(URI url) throws IOException {
        URLConnection connection = url.toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout((int) TIMEOUT.toMillis());
        // Reading to the end without disconnect() hands the socket to the keep-alive cache.
        try (InputStream body = connection.getInputStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
