package io.tickwire.internal.transfer.file;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.internal.files.AtomicFiles;
import io.tickwire.internal.files.FileErrors;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.AbortReason.Cause;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The disk's side of a file that is being received: it looks at the target, writes a temporary file, hashes behind the
 * writes and puts the file in place. The hash is of what is read back, so it also covers the bytes of earlier attempts.
 */
final class PartialFile {
    /** Flushing as it goes keeps the last flush short, and bounds what a power cut loses. */
    private static final long FORCE_BYTES = 1 << 26;

    private interface Step {
        void run() throws IOException;
    }

    private final DiskQueue disk;
    private final Download download;

    private volatile long start = ManifestAnswerFlyweight.UNDECIDED;
    private volatile boolean placed;
    private volatile boolean stored;
    private volatile boolean cancelled;
    private volatile @Nullable AbortReason failure;

    // Only disk tasks use the rest.
    private Path target;
    private Path temporary;
    private @Nullable ResumeRecord record;
    private @Nullable DiskSpace space;
    private @Nullable FileChannel channel;
    private FileHash hash = new FileHash();
    private boolean hashing;
    private long wholeBytes;
    private long forcedBytes;

    PartialFile(DiskQueue disk, Download download) {
        this.disk = disk;
        this.download = download;
        target = download.target();
        temporary = FileNames.partOf(target);
    }

    long start() {
        return start;
    }

    /** Tells whether the file has been renamed to its target, after which the transfer cannot be aborted. */
    boolean isPlaced() {
        return placed;
    }

    /** Tells whether the rename has been flushed too, and the temporary files are gone. */
    boolean isStored() {
        return stored;
    }

    @Nullable
    AbortReason failure() {
        return failure;
    }

    void open() {
        later(this::inspectTarget);
    }

    /** Stops, keeping what a later attempt can use. Once this returns, {@link #isPlaced()} no longer changes. */
    void cancel(long lastWholeBytes) {
        synchronized (this) {
            cancelled = true;
        }
        disk.submit(() -> release(lastWholeBytes));
    }

    void write(ByteBuffer bytes, long position) {
        try {
            while (failure == null && channel != null && bytes.hasRemaining()) {
                requireNonNull(space).onWritten(channel.write(bytes, position + bytes.position()));
            }
        } catch (IOException | RuntimeException | Error e) {
            fail(e);
        }
    }

    void onWholeUpTo(long position) {
        run(() -> {
            if (record == null || stored) {
                return;
            }
            wholeBytes = position;
            if (wholeBytes - forcedBytes >= FORCE_BYTES) {
                requireNonNull(channel).force(false);
                forcedBytes = wholeBytes;
            }
            record.save(wholeBytes, disk.scratch());
            if (!hashing) {
                hashSlice();
            }
        });
    }

    private void inspectTarget() throws IOException {
        disk.openFiles.add(this);
        if (download.replace() && !download.namedByPeer()) {
            target = AtomicFiles.followLinks(target);
            temporary = FileNames.partOf(target);
        }
        if (download.sha256() != null
                && Files.isRegularFile(target, NOFOLLOW_LINKS)
                && Files.size(target) == download.size()) {
            channel = FileChannel.open(target, READ, NOFOLLOW_LINKS);
            compareSlice();
        } else {
            begin();
        }
    }

    private void compareSlice() throws IOException {
        FileChannel existing = requireNonNull(channel);
        if (!hash.advance(existing, download.size(), disk.scratch())) {
            later(this::compareSlice);
            return;
        }
        existing.close();
        channel = null;
        if (!hash.finish().equals(download.sha256())) {
            hash = new FileHash();
            begin();
            return;
        }
        synchronized (this) {
            placed = !cancelled;
        }
        stored = placed;
        start = download.size();
    }

    private void begin() throws IOException {
        checkTarget();
        record = ResumeRecord.lock(temporary, download);
        long claimedBytes = record.load(disk.scratch());
        if (claimedBytes > 0
                && Files.isRegularFile(temporary, NOFOLLOW_LINKS)
                && Files.size(temporary) >= claimedBytes) {
            wholeBytes = claimedBytes;
            channel = FileChannel.open(temporary, READ, WRITE, NOFOLLOW_LINKS).truncate(wholeBytes);
            if (Files.exists(target)) {
                AtomicFiles.restrictToOwner(temporary);
            }
        } else {
            channel = AtomicFiles.create(temporary, target);
        }
        space = DiskSpace.reserve(temporary, download.size() - wholeBytes);
        record.save(wholeBytes, disk.scratch());
        forcedBytes = wholeBytes;
        start = wholeBytes;
    }

    private void checkTarget() throws AbortException {
        if (Files.isSymbolicLink(target)) {
            throw new AbortException(Cause.FILE_EXISTS, "the receiver has a symbolic link of that name");
        }
        if (Files.exists(target) && !(download.replace() && Files.isRegularFile(target))) {
            throw nameTaken();
        }
    }

    private static AbortException nameTaken() {
        return new AbortException(Cause.FILE_EXISTS, "the receiver has a different file of that name");
    }

    private void hashSlice() throws IOException {
        FileChannel file = requireNonNull(channel);
        hashing = download.sha256() != null && !hash.advance(file, wholeBytes, disk.scratch());
        if (hashing) {
            later(this::hashSlice);
        } else if (wholeBytes == download.size()) {
            finish(file);
        }
    }

    private void finish(FileChannel file) throws IOException {
        if (download.sha256() != null && !hash.finish().equals(download.sha256())) {
            wholeBytes = 0;
            throw new AbortException(
                    Cause.CORRUPT, "the SHA-256 differs, so the source changed or the copy was damaged");
        }
        file.truncate(download.size()).force(true);
        file.close();
        synchronized (this) {
            if (cancelled) {
                return;
            }
            place();
            placed = true;
        }
        requireNonNull(record).delete();
        AtomicFiles.forceDirectoryOf(target);
        stored = true;
    }

    private void place() throws IOException {
        checkTarget();
        try {
            if (download.replace()) {
                AtomicFiles.replace(temporary, target);
            } else {
                AtomicFiles.publish(temporary, target);
            }
        } catch (FileAlreadyExistsException e) {
            throw nameTaken();
        }
    }

    private void release(long lastWholeBytes) {
        CloseHelper.quietClose(channel);
        try {
            if (record == null || placed) {
                return;
            }
            // After a failed write, only the last checkpoint is known to be on the disk.
            long keptBytes = failure == null ? Math.max(wholeBytes, lastWholeBytes) : wholeBytes;
            if (keptBytes > 0 && download.sha256() != null) {
                DiskSpace.onAbandoned(temporary);
                record.save(keptBytes, disk.scratch());
            } else {
                Files.deleteIfExists(temporary);
                record.delete();
            }
        } catch (IOException e) {
            // The transfer has ended and what is left is harmless: the next attempt checks or replaces it.
            fail(e);
        } finally {
            closeFiles();
        }
    }

    /** Lets go of the files and the reserved room, and leaves the disk as it is. */
    void closeFiles() {
        cancelled = true;
        CloseHelper.quietCloseAll(channel, record);
        channel = null;
        record = null;
        if (space != null) {
            space.release();
        }
        disk.openFiles.remove(this);
    }

    private void later(Step step) {
        disk.submit(() -> run(step));
    }

    private void run(Step step) {
        try {
            if (!cancelled && failure == null) {
                step.run();
            }
        } catch (IOException | RuntimeException | Error e) {
            fail(e);
        }
    }

    void fail(AbortReason reason) {
        failure = reason;
    }

    private void fail(Throwable error) {
        if (error instanceof IOException io && !(io instanceof AbortException) && DiskSpace.isFull(temporary)) {
            wholeBytes = 0; // Something else took the reserved room. Keeping the part would keep the disk full.
            fail(new AbortReason(Cause.DISK_FULL, FileErrors.causeOf(io), false));
        } else {
            fail(disk.reasonFor(error));
        }
    }
}
