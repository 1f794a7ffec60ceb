package io.tickwire.internal.transfer.file;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.files.LockedFile;
import io.tickwire.transfer.AbortReason.Cause;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The room that one download has been promised and has not yet filled. Two downloads that each fit alone could fill a
 * disk together and both fail, so each counts the promises made to all others in this process. Java cannot ask the file
 * system itself to set room aside.
 */
final class DiskSpace {
    /** For the resume record, and for rounding up to whole blocks. */
    private static final long OVERHEAD_BYTES = 1 << 13;

    /** Java has no error code for a full disk, so a failure is put down to that when less than this is free. */
    private static final long FULL_BYTES = 1 << 20;

    private static final int MAX_DIRECTORIES = 1024;
    private static final Set<DiskSpace> RESERVED = ConcurrentHashMap.newKeySet();

    /** Where this process last left parts behind, oldest first. */
    private static final Set<Path> DIRECTORIES = new LinkedHashSet<>();

    private record Part(Path path, long bytes, FileTime written) {}

    private final @Nullable FileStore store;
    private final AtomicLong unfilledBytes;

    private DiskSpace(@Nullable FileStore store, long bytes) {
        this.store = store;
        unfilledBytes = new AtomicLong(bytes);
    }

    /** Reserves room for the rest of a part, deleting abandoned parts if that is what it takes. */
    static synchronized DiskSpace reserve(Path part, long bytes) throws IOException {
        FileStore store = storeOf(directoryOf(part));
        DiskSpace space = new DiskSpace(store, bytes + OVERHEAD_BYTES);
        if (store != null) {
            if (availableBytes(store) - OVERHEAD_BYTES < bytes) {
                evict(store, directoryOf(part), bytes);
            }
            long availableBytes = Math.max(0, availableBytes(store) - OVERHEAD_BYTES);
            if (availableBytes < bytes) {
                throw new AbortException(
                        Cause.DISK_FULL, bytes + " bytes are needed and " + availableBytes + " are free");
            }
            RESERVED.add(space);
        }
        return space;
    }

    /** Notes a part that is kept for a later attempt, so that it can give way to a download in another directory. */
    static synchronized void onAbandoned(Path part) {
        DIRECTORIES.remove(directoryOf(part));
        DIRECTORIES.add(directoryOf(part));
        if (DIRECTORIES.size() > MAX_DIRECTORIES) {
            DIRECTORIES.remove(DIRECTORIES.iterator().next());
        }
    }

    static boolean isFull(Path file) {
        FileStore store = storeOf(directoryOf(file));
        try {
            return store != null && store.getUsableSpace() < FULL_BYTES;
        } catch (IOException e) {
            return false;
        }
    }

    void onWritten(int bytes) {
        unfilledBytes.addAndGet(-bytes);
    }

    void release() {
        RESERVED.remove(this);
    }

    private static long availableBytes(FileStore store) throws IOException {
        // Summed first, so that a write in between is counted twice rather than not at all.
        long promisedBytes = RESERVED.stream()
                .filter(space -> store.equals(space.store))
                .mapToLong(space -> space.unfilledBytes.get())
                .sum();
        return store.getUsableSpace() - promisedBytes;
    }

    /** Deletes the parts that have waited longest, and none if all of them together would not make the room. */
    private static void evict(FileStore store, Path directory, long bytes) throws IOException {
        Set<Path> directories = new LinkedHashSet<>(DIRECTORIES);
        directories.add(directory);
        List<Part> parts = new ArrayList<>();
        for (Path candidate : directories) {
            if (store.equals(storeOf(candidate))) {
                findAbandoned(candidate, parts);
            }
        }
        if (availableBytes(store) + parts.stream().mapToLong(Part::bytes).sum() < bytes) {
            return;
        }
        parts.sort(Comparator.comparing(Part::written));
        for (int i = 0; i < parts.size() && availableBytes(store) - OVERHEAD_BYTES < bytes; i++) {
            Path part = parts.get(i).path();
            try (LockedFile record = LockedFile.tryLock(FileNames.recordOf(part))) {
                if (record != null) {
                    Files.deleteIfExists(part);
                    record.delete();
                }
            }
        }
    }

    /** A part is abandoned if nobody, in any process, holds the lock on its record. */
    private static void findAbandoned(Path directory, List<Part> parts) {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, FileNames::isPart)) {
            for (Path part : files) {
                try (LockedFile record = LockedFile.tryLock(FileNames.recordOf(part))) {
                    if (record != null) {
                        var file = Files.readAttributes(part, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                        parts.add(new Part(part, file.size(), file.lastModifiedTime()));
                    }
                } catch (IOException notOurs) {
                    // Another user's part, or one that has just been finished, makes no room.
                }
            }
        } catch (IOException unreadable) {
            DIRECTORIES.remove(directory);
        }
    }

    /** Returns null if the file system does not tell its size. */
    private static @Nullable FileStore storeOf(Path directory) {
        try {
            FileStore store = Files.getFileStore(directory);
            return store.getTotalSpace() == 0 ? null : store;
        } catch (IOException e) {
            return null;
        }
    }

    private static Path directoryOf(Path file) {
        return requireNonNull(file.getParent());
    }
}
