package io.tickwire.internal.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A file that one holder has to itself, among all processes and all endpoints of this one.
 *
 * <p>POSIX drops a process's lock when it closes any descriptor of the file. So the process opens each such file only
 * once, and a second claimant tries its lock on the channel that is already open.
 */
public final class LockedFile implements AutoCloseable {
    private static final Map<Path, LockedFile> OPEN = new HashMap<>();

    private final Path path;
    private final FileChannel channel;
    private final @Nullable Object fileKey;

    private LockedFile(Path path) throws IOException {
        this.path = path;
        channel = FileChannel.open(path, Set.of(CREATE, READ, WRITE, NOFOLLOW_LINKS), AtomicFiles.ownerOnly(path));
        fileKey = fileKeyOf(path);
    }

    /** Locks a file, creating it if it is missing. Returns null if it has a holder. */
    public static synchronized @Nullable LockedFile tryLock(Path file) throws IOException {
        Path path = AtomicFiles.inRealDirectory(file);
        LockedFile open = OPEN.get(path);
        if (open == null || !open.channel.isOpen()) {
            open = new LockedFile(path);
            OPEN.put(path, open);
        }
        try {
            // The last holder may have deleted the file since it was opened, and a lock on that would guard nothing.
            if (open.channel.tryLock() != null && Objects.equals(open.fileKey, fileKeyOf(path))) {
                return open;
            }
        } catch (OverlappingFileLockException heldInThisProcess) {
            return null;
        } catch (IOException e) {
            open.close();
            throw e;
        }
        open.close();
        return null;
    }

    public FileChannel channel() {
        return channel;
    }

    /** Deletes the file, unless the lock was given up and the file may be another holder's. */
    public void delete() throws IOException {
        if (channel.isOpen()) {
            Files.deleteIfExists(path);
        }
    }

    @Override
    public void close() {
        synchronized (LockedFile.class) {
            OPEN.remove(path, this);
            CloseHelper.quietClose(channel);
        }
    }

    private static @Nullable Object fileKeyOf(Path path) throws IOException {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS)
                    .fileKey();
        } catch (NoSuchFileException deleted) {
            return new Object(); // Equal to no other key.
        }
    }
}
