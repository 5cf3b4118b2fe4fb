// SPDX-License-Identifier: GPL-2.0-only

import java.nio.file.Files;
import java.nio.file.Path;

/** Has the thread "worker" make one call into natives.c, which lasts until a file exists. Then it uses the lock again. */
public final class Natives {
    private Natives() { }

    private static native void compute();

    private static native void sleepWithLock();

    private static native void sleepWithoutLock();

    private static native void startThreadWithLock();

    private static native void useLock();

    @SuppressWarnings("restricted")
    private static void call(String name, String library) {
        System.load(library);
        switch (name) {
            case "compute" -> compute();
            case "sleepWithLock" -> sleepWithLock();
            case "sleepWithoutLock" -> sleepWithoutLock();
            case "startThreadWithLock" -> startThreadWithLock();
            default -> { }
        }
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Exception {
        // These load a library of the JDK and link its methods, which must not meet the worker's load by chance.
        System.out.println("STARTED");
        Files.readString(Path.of("/proc/self/fd/1"));
        Thread worker = Thread.ofPlatform().name("worker").start(() -> call(args[0], args[1]));
        if (args[0].equals("loadBeforeMain")) {
            while (!Files.readString(Path.of("/proc/self/fd/1")).contains("INSIDE")) {
                Thread.sleep(10);
            }
            System.out.println("MAIN LOADS");
            System.load(System.getProperty("java.home") + "/lib/libprefs.so");
        }
        while (!Files.exists(Path.of(System.getProperty("until", "never")))) {
            Thread.sleep(10);
        }
        worker.join();
        useLock();
        // This loads a library of the JDK.
        System.out.println("USED " + java.lang.management.ManagementFactory.getRuntimeMXBean().getPid());
    }
}
