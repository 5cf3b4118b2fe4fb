// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library;

import org.apache.catalina.connector.Connector;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/**
 * Moves Tomcat to the port that a restore command names with {@code -Dserver.port}, so that
 * several copies of one image can run at once. Spring Boot reads that property only when it
 * creates the server, which is before any checkpoint.
 */
@Component
class RestoredPort implements TomcatConnectorCustomizer, SmartLifecycle {
    private static final String PROPERTY = "server.port";

    // Only a changed value comes from a restore. An unchanged one may have lost to --server.port.
    private String lastSeen = System.getProperty(PROPERTY);

    // Kept here because Spring Boot detaches the connector from Tomcat while the server is stopped.
    private Connector connector;

    private boolean running;

    @Override
    public synchronized void customize(Connector connector) {
        this.connector = connector;
    }

    @Override
    public synchronized void start() {
        String port = System.getProperty(PROPERTY);
        if (port != null && !port.equals(lastSeen)) {
            connector.setPort(Integer.parseInt(port));
            lastSeen = port;
        }
        running = true;
    }

    @Override
    public synchronized void stop() {
        running = false;
    }

    @Override
    public synchronized boolean isRunning() {
        return running;
    }

    /** Lower phases start first, so the port is set just before the server binds it. */
    @Override
    public int getPhase() {
        return WebServerApplicationContext.START_STOP_LIFECYCLE_PHASE - 1;
    }
}
