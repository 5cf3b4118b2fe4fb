// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Why a command cannot go on, as a sentence for the user. */
class Failure extends Exception {
    private static final long serialVersionUID = 1L;

    /** The command line is wrong. */
    static final class Usage extends Failure {
        private static final long serialVersionUID = 1L;

        Usage(String sentence) {
            super(sentence);
        }
    }

    /** The application or a copy has ended by itself. */
    static final class Crash extends Failure {
        private static final long serialVersionUID = 1L;

        Crash(String sentence) {
            super(sentence);
        }
    }

    Failure(String sentence) {
        super(sentence);
    }

    Failure(String sentence, IOException cause) {
        super(sentence + ": " + reason(cause), cause);
    }

    private static String reason(IOException cause) {
        return switch (cause) {
            case AccessDeniedException _ -> "Permission denied";
            case NoSuchFileException _ -> "No such file or directory";
            case FileAlreadyExistsException _ -> "File exists";
            case FileSystemException other when other.getReason() != null -> other.getReason();
            default -> cause.getMessage();
        };
    }

    @Override
    public String toString() {
        return getMessage();
    }
}
