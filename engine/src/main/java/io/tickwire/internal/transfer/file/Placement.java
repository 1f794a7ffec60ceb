package io.tickwire.internal.transfer.file;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.host.FileTrouble;
import io.tickwire.transfer.AbortReason.Cause;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The rules for putting a file in a directory: there is room for it, and it replaces nothing unasked. */
final class Placement {
    /** Java has no error code for a full disk, so a failure is put down to that when less than this is free. */
    private static final long FULL_BYTES = 1 << 20;

    private Placement() {}

    static void checkTarget(Download download) throws Trouble {
        Path target = download.target();
        if (Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS)
                || (!download.replace() && Files.exists(target, LinkOption.NOFOLLOW_LINKS))) {
            throw exists();
        }
    }

    static void checkRoom(Path file, long neededBytes) throws Trouble {
        long freeBytes = freeBytes(file);
        if (freeBytes < neededBytes) {
            throw new Trouble(Cause.DISK_FULL, neededBytes + " bytes are needed and " + freeBytes + " are free");
        }
    }

    static Exception explain(Exception error, Path file) {
        boolean full = !(error instanceof Trouble) && freeBytes(file) < FULL_BYTES;
        return full ? new Trouble(Cause.DISK_FULL, FileTrouble.causeOf(error)) : error;
    }

    static void move(Path temporary, Download download) throws IOException {
        if (download.replace()) {
            Files.move(temporary, download.target(), StandardCopyOption.ATOMIC_MOVE);
        } else {
            try {
                moveToNewName(temporary, download.target());
            } catch (FileAlreadyExistsException e) {
                throw exists();
            }
        }
    }

    /** Makes a rename outlast a power cut, and tells whether it could: Windows cannot open a directory. */
    static boolean forceDirectoryOf(Path file) {
        try (FileChannel directory = FileChannel.open(requireNonNull(file.getParent()))) {
            directory.force(true);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** A link fails if the name is taken, in one step; a move looks first and could replace a file made in between. */
    private static void moveToNewName(Path temporary, Path target) throws IOException {
        try {
            Files.createLink(target, temporary);
        } catch (IOException | UnsupportedOperationException e) {
            Files.move(temporary, target);
            return;
        }
        Files.delete(temporary);
    }

    private static long freeBytes(Path file) {
        try {
            var store = Files.getFileStore(requireNonNull(file.getParent()));
            return store.getTotalSpace() == 0 ? Long.MAX_VALUE : store.getUsableSpace();
        } catch (IOException e) {
            return Long.MAX_VALUE;
        }
    }

    private static Trouble exists() {
        return new Trouble(Cause.FILE_EXISTS, "the receiver has a different file of that name");
    }
}
