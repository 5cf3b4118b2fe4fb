// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package thaw.test.programs;

import org.crac.Core;
import org.eclipse.jetty.ee10.webapp.WebAppContext;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Has Jetty deploy a WAR, takes a checkpoint, and then listens on the port that the copy is given. */
public final class WebArchive {
    private WebArchive() { }

    public static void main(String[] args) throws Exception {
        Server server = new Server();
        server.setHandler(new WebAppContext(args[0], "/"));
        server.setStopAtShutdown(true);
        server.start();

        Core.checkpointRestore();

        ServerConnector connector = new ServerConnector(server);
        connector.setHost("127.0.0.1");
        connector.setPort(Integer.getInteger("port"));
        server.addConnector(connector);
        connector.start();
        server.join();
    }
}
