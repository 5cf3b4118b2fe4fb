// SPDX-License-Identifier: GPL-2.0-only

import jdk.crac.Core;
import org.slf4j.LoggerFactory;

/** Logs one line before its checkpoint, and in each copy the one that the property {@code line} has. */
public final class Logger {
    private Logger() { }

    public static void main(String[] args) throws Exception {
        LoggerFactory.getLogger("test").info("build");
        Core.checkpointRestore();
        LoggerFactory.getLogger("test").info(System.getProperty("line"));
    }
}
