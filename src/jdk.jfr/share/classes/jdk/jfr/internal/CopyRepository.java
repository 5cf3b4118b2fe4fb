// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.jfr.internal;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

import jdk.jfr.internal.util.ValueFormatter;

/**
 * Gives a copy a repository of its own. The files of the original are only
 * read, so that every other copy finds them too.
 */
final class CopyRepository {
    private static final int TIME_LENGTH = "yyyy_MM_dd_HH_mm_ss".length();
    private static final int FIRST_NUMBER = 100_000; // so that all have one width

    private CopyRepository() { }

    /** Even when this fails, the recordings no longer refer to the original's files. */
    static void create(List<PlatformRecording> recordings) throws IOException {
        Repository repository = Repository.getRepository();
        String name = ValueFormatter.formatDateTime(LocalDateTime.now()) + "_" + JVM.getPid();
        Path directory = repository.getBaseLocation().resolve(name);
        try {
            directory = createDirectory(repository.getBaseLocation(), name);
        } finally {
            repository.replace(directory);
            adoptChunks(recordings, directory);
            for (PlatformRecording recording : recordings) {
                recording.removeNonExistantPaths();
                CopyDestinations.renew(recording);
                recreateDestination(recording.getDestination());
            }
        }
    }

    // Copies in containers that share a volume can have the same pid in the same second.
    private static Path createDirectory(Path base, String name) throws IOException {
        Path parent = Files.createDirectories(base).toRealPath();
        for (int i = 0; ; i++) {
            try {
                return Files.createDirectory(parent.resolve(i == 0 ? name : name + "_" + i));
            } catch (FileAlreadyExistsException _) {
                continue;
            }
        }
    }

    private static void adoptChunks(List<PlatformRecording> recordings, Path directory) {
        Set<RepositoryChunk> chunks = new LinkedHashSet<>();
        for (PlatformRecording recording : recordings) {
            chunks.addAll(recording.getChunks());
        }
        int number = FIRST_NUMBER;
        for (RepositoryChunk chunk : chunks) {
            // No new chunk may get this name, even when the file is missing: JFR keeps trying to
            // delete a missing one. The time stays in front, because tools sort chunks by name.
            Path original = chunk.getFile();
            String time = original.getFileName().toString().substring(0, TIME_LENGTH);
            chunk.setFile(directory.resolve(time + "-" + number++ + ".jfr"));
            linkOrCopy(original, chunk.getFile());
        }
    }

    // A finished chunk never changes, so a link is as good as a copy.
    private static void linkOrCopy(Path original, Path own) {
        try {
            Files.createLink(own, original);
        } catch (IOException | UnsupportedOperationException _) {
            try {
                Files.copy(original, own);
            } catch (IOException e) {
                Logger.log(LogTag.JFR, LogLevel.INFO, "Could not take over chunk " + original + ": " + e);
            }
        }
    }

    // A dump expects the file that was created when the destination was set.
    private static void recreateDestination(WriteablePath destination) {
        if (destination != null && !Files.exists(destination.getReal())) {
            try {
                Files.createFile(destination.getReal());
            } catch (FileAlreadyExistsException _) {
                // Another copy was faster.
            } catch (IOException e) {
                Logger.log(LogTag.JFR, LogLevel.WARN, "Could not create " + destination.getRealPathText() + ": " + e);
            }
        }
    }
}
