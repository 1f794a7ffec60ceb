package io.tickwire.internal.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Makes error messages for file operations, since NIO's exceptions often give only the path. */
public final class FileErrors {
    private FileErrors() {}

    /** Returns the cause without any path. */
    public static String causeOf(Exception error) {
        if (error instanceof NoSuchFileException) {
            return "no such file or directory";
        } else if (error instanceof AccessDeniedException) {
            return "permission denied";
        } else if (error instanceof FileAlreadyExistsException) {
            return "a file of that name already exists";
        }
        String text = error instanceof FileSystemException failure ? failure.getReason() : error.getMessage();
        return text == null ? error.getClass().getSimpleName() : text;
    }

    /** Returns an exception that names the action, the file and the cause. */
    public static UncheckedIOException failure(String action, Path file, IOException error) {
        String cause = error instanceof FileAlreadyExistsException other
                        && !file.toString().equals(other.getFile())
                ? other.getFile() + " is in the way"
                : causeOf(error);
        return new UncheckedIOException(action + " " + file + ": " + cause, error);
    }
}
