// SPDX-License-Identifier: GPL-2.0-only

import io.opentelemetry.api.GlobalOpenTelemetry;

/** Ends a span with the name that it is told. The agent, or the SDK's own configuration, exports it. */
public final class Tracing {
    private Tracing() { }

    public static void main(String[] args) throws Exception {
        var tracer = GlobalOpenTelemetry.getTracer("test");
        Desk.serve(words -> {
            tracer.spanBuilder(words[0]).startSpan().end();
            return ProcessHandle.current().pid();
        });
    }
}
