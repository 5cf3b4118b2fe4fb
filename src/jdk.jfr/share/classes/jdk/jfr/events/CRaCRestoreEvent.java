// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.jfr.events;

import jdk.internal.crac.RestoreCommand;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;

@Category({"Java Virtual Machine", "Runtime"})
@Label("CRaC Restore")
@Name("jdk.CRaCRestore")
@Description("This JVM was restored from an image")
public final class CRaCRestoreEvent extends AbstractPeriodicEvent {
    @Label("Restore Time")
    @Timestamp(Timestamp.MILLISECONDS_SINCE_EPOCH)
    public long restoreTime;

    @Label("Restore Duration")
    @Description("From the command to the end of the callbacks")
    @Timespan(Timespan.NANOSECONDS)
    public long restoreDuration;

    @Label("Image Age")
    @Description("At the time of the restore")
    @Timespan(Timespan.MILLISECONDS)
    public long imageAge;

    /** Emits one in a copy, and none in any other JVM. */
    public static void emit() {
        if (RestoreCommand.duration() != -1) {
            CRaCRestoreEvent event = new CRaCRestoreEvent();
            event.restoreTime = RestoreCommand.startTime();
            event.restoreDuration = RestoreCommand.duration();
            event.imageAge = Math.max(RestoreCommand.startTime() - RestoreCommand.imageTime(), 0);
            event.commit();
        }
    }
}
