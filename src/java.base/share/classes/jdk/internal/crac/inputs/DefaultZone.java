// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Input;
import jdk.internal.crac.Message;
import jdk.internal.crac.Protocol;
import jdk.internal.crac.fd.Owners;

/**
 * A copy gets the default time zone of its own start, but a formatter or a scheduler that holds the old one would
 * go on with that. Whatever is made from the default shares the string of its id, or its {@code ZoneId}. So the
 * zone is an input if one of these is still reachable when the default has let go of them.
 */
public final class DefaultZone {
    private static final List<WeakReference<Object>> HANDED_OUT = new ArrayList<>();
    private static volatile String id;
    private static volatile String reader;

    private DefaultZone() { }

    /** Runs when the JDK has chosen the default. */
    public static void chosen(TimeZone zone) {
        if (Owners.ENABLED) {
            reader = new Reader().name();
            giveOwnId(zone);
        }
    }

    private static void giveOwnId(TimeZone zone) {
        id = new String(zone.getID());
        zone.setID(id);
    }

    /** One that the application has set would be set in any start. */
    public static boolean isChosenByJdk() {
        return id != null && TimeZone.getDefault().getID() == id;
    }

    /** Runs once for a checkpoint. Unless it may collect the heap, the zone counts as held. */
    public static void findHolders(boolean mayCollect) {
        if (isChosenByJdk()) {
            letGo();
            if (mayCollect) {
                CracVM.collect();
            }
            HANDED_OUT.removeIf(reference -> reference.refersTo(null));
        }
    }

    @SuppressWarnings("identity") // The default has one instance of it, which it gives to all who ask.
    private static void letGo() {
        synchronized (TimeZone.class) {
            TimeZone zone = TimeZone.getDefault();
            HANDED_OUT.add(new WeakReference<>(id));
            HANDED_OUT.add(new WeakReference<>(zone.toZoneId()));
            giveOwnId(zone);
            TimeZone.setDefault(zone);
        }
    }

    static void describe(Message fields) {
        if (isChosenByJdk()) {
            Inputs.add(fields, HANDED_OUT.isEmpty() ? Input.RENEWED_ZONE : Input.ZONE, Protocol.ZONE_PROPERTY, reader, id);
        }
    }
}
