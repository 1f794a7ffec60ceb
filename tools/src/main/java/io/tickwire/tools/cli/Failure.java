package io.tickwire.tools.cli;

import java.nio.file.Files;
import java.nio.file.Path;

/** Ends a command with one line that names the cause. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    private Failure(String message, int status) {
        super(message, null, false, false);
        this.status = status;
    }

    /** The job was understood and could not be done. */
    public static Failure of(String message) {
        return new Failure(message, Cli.FAILED);
    }

    /** The command line, or a file that it names, makes no sense. */
    public static Failure usage(String message) {
        return new Failure(message, Cli.BAD_USAGE);
    }

    /** Refuses an option's value unless it is within the bounds. */
    public static void requireBetween(String name, long value, long min, long max) {
        if (value < min || value > max) {
            throw usage(name + " " + value + " must be from " + min + " to " + max);
        }
    }

    /** Refuses an input file that is missing or is a directory. A pipe will do. */
    public static Path requireFile(Path file) {
        if (Files.notExists(file) || Files.isDirectory(file)) {
            throw usage(file + (Files.isDirectory(file) ? " is a directory" : ": no such file"));
        }
        return file;
    }

    int status() {
        return status;
    }
}
