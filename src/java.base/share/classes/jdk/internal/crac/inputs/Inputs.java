// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.net.InetAddress;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.Input;
import jdk.internal.crac.Key;
import jdk.internal.crac.Message;
import jdk.internal.crac.Protocol;
import jdk.internal.crac.fd.Owners;

/**
 * What this JVM has read from its surroundings. An image is a cache of its start, so a restore compares all of that
 * with what a normal start would read there. The hooks of this package run before the module system is up, so
 * they use no lambdas.
 */
public final class Inputs {
    // They are only shown, so a crawler's need not all be known.
    private static final int MAX_PEERS = 200;

    private static final Map<String, String> PEERS = Owners.ENABLED ? new ConcurrentHashMap<>() : null;

    private Inputs() { }

    /** Runs when the system properties have been made, and returns them. */
    public static Properties watch(Properties properties) {
        if (Owners.ENABLED) {
            WatchedProperties.install(properties);
        }
        return properties;
    }

    /** Runs before a socket connects. */
    public static void connecting(InetAddress address, int port) {
        if (Owners.ENABLED && PEERS.size() < MAX_PEERS) {
            // This asks no name server.
            String both = address.toString();
            String host = both.startsWith("/") ? both.substring(1) : both.substring(0, both.indexOf('/'));
            String peer = (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
            if (!PEERS.containsKey(peer)) {
                PEERS.put(peer, new Reader().name());
            }
        }
    }

    /** Adds what the engine is to record. The temporary files have been described. */
    public static void describe(Message fields, boolean hasResources) {
        if (!Owners.ENABLED) {
            return;
        }
        // The next restore will have other early fields.
        Unasked.follow();
        StartCommand.describe(fields);
        Variables.describe(fields);
        WatchedProperties.describe(fields);
        DefaultZone.describe(fields);
        FileInputs.describe(fields);
        Rereads.describe(fields);
        PEERS.forEach((peer, reader) -> add(fields, Input.PEER, peer, reader, null));
        if (hasResources) {
            add(fields, Input.RESOURCES, "", "jdk.crac", null);
        }
    }

    /** Adds what is shown to the user, and never compared. */
    public static void addRemark(Message fields, Input kind, String name) {
        add(fields, kind, name, "jdk.crac", null);
    }

    static void add(Message fields, Input kind, String name, String reader, String value) {
        add(fields, kind, name, reader, value, 0);
    }

    static void add(Message fields, Input kind, String name, String reader, String value, long millis) {
        // No start can be given such a name, and it would end the field.
        if (name.indexOf('\0') >= 0) {
            return;
        }
        String numbers = Protocol.format(Protocol.INPUT_FORMAT, kind.ordinal(), value == null ? 0 : 1);
        fields.add(Key.INPUT, numbers.replace("%ld", Long.toString(millis)).replace("%s", reader.replace(' ', '_')) + name);
        if (value != null) {
            fields.add(Key.VALUE, value);
        }
    }
}
