// SPDX-License-Identifier: GPL-2.0-only

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

import org.crac.CheckpointException;
import org.crac.Context;
import org.crac.Core;
import org.crac.Resource;
import org.crac.RestoreException;
import org.crac.management.CRaCMXBean;

/** Prints what org.crac reports of a refused checkpoint, and then of a real one. */
public final class Facade {
    // A context holds its resources weakly.
    private static final List<Resource> RESOURCES = List.of(new Named("first"), new Named("second"));

    private static boolean refusing = true;

    private Facade() {
    }

    public static void main(String[] args) throws IOException {
        RESOURCES.forEach(Core.getGlobalContext()::register);
        printBean();

        InputStream obstacle = new FileInputStream(args[0]);
        checkpoint();
        obstacle.close();
        refusing = false;

        checkpoint();
        printBean();
    }

    private static void checkpoint() {
        try {
            Core.checkpointRestore();
        } catch (CheckpointException e) {
            printReasons("refused", e);
        } catch (RestoreException e) {
            printReasons("complained", e);
        }
    }

    private static void printReasons(String label, Exception container) {
        for (Throwable reason : container.getSuppressed()) {
            System.out.println(label + " " + reason.toString().replace('\n', ' '));
        }
    }

    private static void printBean() {
        CRaCMXBean bean = CRaCMXBean.getCRaCMXBean();
        System.out.println("bean " + bean.getRestoreTime() + " " + bean.getUptimeSinceRestore());
    }

    private record Named(String name) implements Resource {
        @Override
        public void beforeCheckpoint(Context<? extends Resource> context) {
            System.out.println("before " + name);
            objectIf(refusing && name.equals("second"));
        }

        @Override
        public void afterRestore(Context<? extends Resource> context) {
            System.out.println("after " + name);
            objectIf(name.equals(System.getProperty("objector")));
        }

        private void objectIf(boolean condition) {
            if (condition) {
                throw new IllegalStateException(name + " objects");
            }
        }
    }
}
