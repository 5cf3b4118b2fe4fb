// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintStream;

import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;

/** Gives each run of a tool the streams that a JVM starts with, whatever the last one has done to them. */
final class StandardStreams {
    private InputStream in = System.in;
    private PrintStream out = System.out;
    private PrintStream err = System.err;

    void renew() {
        System.out.flush();
        System.err.flush();
        if (!FileDescriptor.in.valid()) {
            in = new BufferedInputStream(new FileInputStream(revived(FileDescriptor.in, 0)));
        } else if (in instanceof BufferedInputStream) {
            // In place, since the tool may have kept the stream, and without its lock, which a blocked reader holds.
            Unsafe unsafe = Unsafe.getUnsafe();
            unsafe.putInt(in, unsafe.objectFieldOffset(BufferedInputStream.class, "pos"), 0);
            unsafe.putInt(in, unsafe.objectFieldOffset(BufferedInputStream.class, "count"), 0);
            unsafe.putInt(in, unsafe.objectFieldOffset(BufferedInputStream.class, "markpos"), -1);
        }
        System.setIn(in);
        System.setOut(out = opened(out, FileDescriptor.out, 1));
        System.setErr(err = opened(err, FileDescriptor.err, 2));
    }

    private static PrintStream opened(PrintStream stream, FileDescriptor descriptor, int number) {
        stream.flush();
        return descriptor.valid() ? stream
            : new PrintStream(new BufferedOutputStream(new FileOutputStream(revived(descriptor, number))), true, stream.charset());
    }

    private static FileDescriptor revived(FileDescriptor descriptor, int number) {
        SharedSecrets.getJavaIOFileDescriptorAccess().set(descriptor, number);
        Unsafe unsafe = Unsafe.getUnsafe();
        unsafe.putBoolean(descriptor, unsafe.objectFieldOffset(FileDescriptor.class, "closed"), false);
        return descriptor;
    }
}
