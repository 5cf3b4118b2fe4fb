// SPDX-License-Identifier: GPL-2.0-only

package thaw.bench;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Opening and closing a file. */
public class OpenFile extends Settings {
    private Path file;

    @Setup
    public void create() throws IOException {
        file = Files.createTempFile("benchmark", null);
    }

    @TearDown
    public void delete() throws IOException {
        Files.delete(file);
    }

    @Benchmark
    public void stream() throws IOException {
        new FileInputStream(file.toFile()).close();
    }

    @Benchmark
    public void channel() throws IOException {
        FileChannel.open(file).close();
    }
}
