// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/**
 * A resource says which process, host and container the data is from, so a copy puts in its own. What waits for
 * its export at the checkpoint is the original's to send.
 */
public final class OpenTelemetry implements Adapter {
    private static final String RESOURCE = "sdk.resources.Resource";
    private static final String SPANS = "sdk.trace.export.BatchSpanProcessor";
    private static final String LOGS = "sdk.logs.export.BatchLogRecordProcessor";
    private static final String METRICS = "sdk.metrics.export.PeriodicMetricReader";
    private static final String MARSHALER = "exporter.internal.otlp.ResourceMarshaler";
    private static final long FLUSH_SECONDS = 2;
    private static final Pattern RANDOM_UUID = Pattern.compile("\\p{XDigit}{8}-\\p{XDigit}{4}-4[-\\p{XDigit}]{21}");
    // It ends the name of a cgroup, or is the directory of the file that is mounted as /etc/hostname.
    private static final Pattern CONTAINER_ID = Pattern.compile("(?m)(\\p{XDigit}{64})(?:\\.scope)?$|(\\p{XDigit}{64})/\\S*hostname ");

    // The attributes that the user has given.
    private String configured = "";

    @Override
    public String name() {
        return "opentelemetry";
    }

    @Override
    public Versions versions() {
        return new Versions("opentelemetry-sdk-\\w+", "1.31", "1");
    }

    @Override
    public List<String> classes() {
        return List.of(RESOURCE, SPANS, LOGS, METRICS, MARSHALER);
    }

    @Override
    public List<String> coveredDraws() {
        // Besides the instance's id, it draws those of spans, and samples.
        return List.of("opentelemetry.");
    }

    @Override
    public void beforeCheckpoint(Library library) throws Exception {
        configured = System.getenv("OTEL_RESOURCE_ATTRIBUTES") + System.getProperty("otel.resource.attributes");
        for (String type : List.of(SPANS, LOGS, METRICS)) {
            for (Live exporter : library.instances(type)) {
                exporter.call("forceFlush").call("join", FLUSH_SECONDS, TimeUnit.SECONDS);
            }
        }
    }

    @Override
    public void plan(Library library) {
        // Resources are merged into one another, and must agree.
        Map<Object, String> instanceIds = new HashMap<>();
        library.change(instanceIds::clear);
        for (Live resource : library.instances(RESOURCE)) {
            renewAttributes(library, resource.get("attributes").get("data"), instanceIds);
        }
        for (Live marshaler : library.statics(MARSHALER)) {
            Map<?, ?> cache = marshaler.get("RESOURCE_MARSHALER_CACHE").get("target").as(Map.class);
            library.change(cache::clear);
        }
        for (String type : List.of(SPANS, LOGS)) {
            for (Live processor : library.instances(type)) {
                dropWaiting(library, processor.get("worker"));
            }
            library.notWhileWorking(type);
            library.notWhileIn(type, "exportCurrentBatch");
        }
        library.notWhileIn(MARSHALER);
    }

    /** The array has each key before its value. */
    private void renewAttributes(Library library, Live array, Map<Object, String> instanceIds) {
        Object[] data = array.as(Object[].class);
        for (int i = 1; i < data.length; i += 2) {
            Object old = data[i];
            String key = data[i - 1].toString();
            if (configured.contains(key + "=")) {
                continue;
            }
            if (key.equals("service.instance.id") && RANDOM_UUID.matcher(old.toString()).matches()) {
                array.renew(i, () -> instanceIds.computeIfAbsent(old, _ -> library.randomUuid().toString()));
            } else if (key.equals("process.pid")) {
                array.renew(i, () -> ProcessHandle.current().pid());
            } else if (key.equals("host.name")) {
                array.renew(i, () -> read("/proc/sys/kernel/hostname").strip());
            } else if (key.equals("container.id")) {
                array.renew(i, OpenTelemetry::containerId);
            }
        }
    }

    private static void dropWaiting(Library library, Live worker) {
        Collection<?> queue = worker.get("queue").as(Collection.class);
        Collection<?> batch = worker.get("batch").as(Collection.class);
        library.change(queue::clear);
        library.change(batch::clear);
        if (worker.has("queueSize")) {
            worker.get("queueSize").set("value", 0);
        }
    }

    /** It is empty outside a container. */
    private static String containerId() {
        Matcher id = CONTAINER_ID.matcher(read("/proc/self/cgroup") + read("/proc/self/mountinfo"));
        return id.find() ? id.group(id.group(1) != null ? 1 : 2) : "";
    }

    private static String read(String path) {
        try (InputStream file = new FileInputStream(path)) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
