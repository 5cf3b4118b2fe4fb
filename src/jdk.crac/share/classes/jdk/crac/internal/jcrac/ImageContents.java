// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What a manifest says about the files and ports of an image. {@code jcrac} fills it in. */
final class ImageContents {
    record Port(String protocol, String address, int number, int asked) {
        boolean isOnLoopback() {
            return address.startsWith("127.") || address.equals("0:0:0:0:0:0:0:1");
        }
    }

    final Path directory;
    final Path generation;
    final String manifest;
    final Path jdk;
    final Path workingDirectory;
    /** Whether {@code jcrac run} can start it. */
    final boolean canBeRun;

    /** Files that must be unchanged. */
    final List<Path> needed = new ArrayList<>();
    /** Those that classes came from. */
    final List<Path> code = new ArrayList<>();
    /** Without the working directory, which is the default, and may hold anything. */
    final List<Path> classPath = new ArrayList<>();
    final List<Path> links = new ArrayList<>();
    final List<Path> data = new ArrayList<>();
    /** Those among the data that a copy may write to. */
    final List<Path> written = new ArrayList<>();
    /** The start has seen that these exist, and nothing of their content. */
    final List<Path> unread = new ArrayList<>();
    /** A restore creates these again. */
    final List<Path> logs = new ArrayList<>();
    /** A restore puts these back. */
    final List<Path> carried = new ArrayList<>();
    /** Those that the start read, and that were set. */
    final List<String> variables = new ArrayList<>();
    final List<Port> ports = new ArrayList<>();

    ImageContents(String directory, String generation, String manifest, String jdk, String workingDirectory, boolean canBeRun) {
        this.directory = Bytes.toPath(directory);
        this.generation = Bytes.toPath(directory + "/" + generation);
        this.manifest = manifest;
        this.jdk = Bytes.toPath(jdk);
        this.workingDirectory = Bytes.toPath(workingDirectory);
        this.canBeRun = canBeRun;
    }

    void addNeeded(String path) {
        needed.add(Bytes.toPath(path));
    }

    void addCode(String path) {
        code.add(Bytes.toPath(path));
    }

    void addClassPath(String path) {
        if (path.startsWith("/") && !Bytes.toPath(path).equals(workingDirectory)) {
            classPath.add(Bytes.toPath(path));
        }
    }

    void addLink(String path) {
        links.add(Bytes.toPath(path));
    }

    void addData(String path) {
        data.add(Bytes.toPath(path));
    }

    void addWritten(String path) {
        addData(path);
        written.add(Bytes.toPath(path));
    }

    /** A directory that must have the same entries. */
    void addListed(String path) throws Failure {
        addData(path);
        try {
            unread.addAll(RootTree.list(Bytes.toPath(path)));
        } catch (IOException e) {
            throw new Failure("cannot list " + path, e);
        }
    }

    void addUnread(String path) {
        unread.add(Bytes.toPath(path));
    }

    void addVariable(String name) {
        variables.add(name);
    }

    void addLog(String path) {
        logs.add(Bytes.toPath(path));
    }

    void addCarried(String path) {
        carried.add(Bytes.toPath(path));
    }

    void addPort(String protocol, String address, int number, int asked) {
        ports.add(new Port(protocol, address, number, asked));
    }
}
