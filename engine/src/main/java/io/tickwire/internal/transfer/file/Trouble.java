package io.tickwire.internal.transfer.file;

import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.AbortReason.Cause;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** A failure of file work whose cause is known. */
final class Trouble extends IOException {
    private static final long serialVersionUID = 1;

    private final Cause kind;

    Trouble(Cause kind, String text) {
        super(text);
        this.kind = kind;
    }

    /** Words a failure for both ends. The peer sees it, so it names no local path. */
    static AbortReason reasonFor(Exception error) {
        return new AbortReason(error instanceof Trouble trouble ? trouble.kind : Cause.IO_ERROR, textOf(error), false);
    }

    static String textOf(Exception error) {
        if (error instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        if (error instanceof AccessDeniedException) {
            return "permission denied";
        }
        String text = error instanceof FileSystemException failure ? failure.getReason() : error.getMessage();
        return text == null ? error.getClass().getSimpleName() : text;
    }
}
