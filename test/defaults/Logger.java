// SPDX-License-Identifier: GPL-2.0-only

import java.nio.file.Files;
import java.nio.file.Path;

import jdk.crac.Core;
import org.slf4j.LoggerFactory;

/** Logs one line before its checkpoint, and in each copy the one that the property {@code line} has. */
public final class Logger {
    private Logger() { }

    public static void main(String[] args) throws Exception {
        LoggerFactory.getLogger("test").info("build");
        Core.checkpointRestore();
        LoggerFactory.getLogger("test").info(System.getProperty("line"));
        if (System.getProperty("next") != null) {
            System.out.println("LOGGED");
            // A pipe, which holds the copy back until the test writes to it.
            LoggerFactory.getLogger("test").info(Files.readString(Path.of(System.getProperty("next"))));
        }
        // Archives are compressed and removed in the background.
        Thread.sleep(200);
    }
}
