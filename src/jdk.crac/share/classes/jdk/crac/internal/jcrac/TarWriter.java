// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Writes a directory in the pax format of POSIX. Equal files give equal bytes. */
final class TarWriter {
    private static final int BLOCK = 512;
    private static final int NAME_BYTES = 100;
    private static final long LARGEST_ID = 07777777;
    private static final long LARGEST_NUMBER = 077777777777L;

    private final OutputStream out;
    private final long uid;

    private TarWriter(OutputStream out, long uid) {
        this.out = out;
        this.uid = uid;
    }

    /** All entries get that owner, and group 0. */
    static void write(Path directory, long uid, OutputStream out) throws IOException {
        new TarWriter(out, uid).addEntriesOf(directory, "");
        out.write(new byte[2 * BLOCK]);
    }

    private void addEntriesOf(Path directory, String prefix) throws IOException {
        for (Path path : RootTree.list(directory)) {
            String whole = Bytes.of(path);
            String name = prefix + whole.substring(whole.lastIndexOf('/') + 1);
            BasicFileAttributes kind = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            int mode = (Integer) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & 07777;
            long millis = Math.max(kind.lastModifiedTime().toMillis(), 0);
            if (kind.isDirectory()) {
                addHeader('5', name + "/", "", mode, 0, millis);
                addEntriesOf(path, name + "/");
            } else if (kind.isSymbolicLink()) {
                addHeader('2', name, Bytes.ofAny(Files.readSymbolicLink(path)), mode, 0, millis);
            } else {
                addHeader('0', name, "", mode, kind.size(), millis);
                pad(Files.copy(path, out));
            }
        }
    }

    private void addHeader(char type, String name, String target, int mode, long size, long millis) throws IOException {
        String records = (name.length() > NAME_BYTES ? record("path", name) : "")
            + (target.length() > NAME_BYTES ? record("linkpath", target) : "")
            + (size > LARGEST_NUMBER ? record("size", Long.toString(size)) : "")
            + (uid > LARGEST_ID ? record("uid", Long.toString(uid)) : "")
            + (millis % 1000 != 0 ? record("mtime", millis / 1000 + "." + Long.toString(1000 + millis % 1000).substring(1)) : "");
        if (!records.isEmpty()) {
            addBlock('x', "PaxHeader", "", mode, records.length(), 0);
            out.write(records.getBytes(StandardCharsets.ISO_8859_1));
            pad(records.length());
        }
        addBlock(type, name, target, mode, size, millis / 1000);
    }

    /** Its length counts its own digits. */
    private static String record(String key, String value) {
        String rest = " " + key + "=" + value + "\n";
        int length = rest.length() + Integer.toString(rest.length()).length();
        return rest.length() + Integer.toString(length).length() + rest;
    }

    private void addBlock(char type, String name, String target, int mode, long size, long seconds) throws IOException {
        String start = text(name, NAME_BYTES) + octal(mode, 8) + octal(Math.min(uid, LARGEST_ID), 8) + octal(Settings.SHARED_GROUP, 8)
            + octal(Math.min(size, LARGEST_NUMBER), 12) + octal(Math.min(seconds, LARGEST_NUMBER), 12);
        String rest = type + text(target, NAME_BYTES) + "ustar\0" + "00";
        int checksum = (start + " ".repeat(8) + rest).chars().sum();
        out.write(text(start + octal(checksum, 7) + " " + rest, BLOCK).getBytes(StandardCharsets.ISO_8859_1));
    }

    private static String text(String value, int width) {
        return (value + "\0".repeat(width)).substring(0, width);
    }

    private static String octal(long value, int width) {
        return String.format("%0" + (width - 1) + "o\0", value);
    }

    private void pad(long written) throws IOException {
        out.write(new byte[Math.floorMod(-written, BLOCK)]);
    }
}
