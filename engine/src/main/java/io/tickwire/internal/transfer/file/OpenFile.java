package io.tickwire.internal.transfer.file;

import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.SharedFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.agrona.CloseHelper;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A source file, opened once for all the transfers that are reading it. */
final class OpenFile {
    final SharedFile file;

    /** The cached pages by their number. Only the protocol's thread uses it, and the count of readers. */
    final Long2ObjectHashMap<PageCache.Page> pages = new Long2ObjectHashMap<>();

    int readerCount;

    volatile @Nullable AbortReason failure;

    /**
     * Set once a payload reads the file. A payload has no hash, so only this end can notice a change. Only disk tasks
     * use it.
     */
    boolean checksEachRead;

    private @Nullable FileChannel channel;

    private final DiskQueue disk;

    OpenFile(DiskQueue disk, SharedFile file) {
        this.disk = disk;
        this.file = file;
    }

    /** Checks that this is still the file that was hashed. A disk task calls. */
    void check() {
        try {
            if (!HashedFile.isUnchanged(file.path(), file.size(), file.lastModified())) {
                fail(new EOFException());
            }
        } catch (IOException | RuntimeException | Error e) {
            fail(e);
        }
    }

    /** Fills a buffer and tells whether that worked. A disk task calls. */
    boolean read(ByteBuffer buffer, long position) {
        try {
            if (channel == null) {
                channel = FileChannel.open(file.path());
            }
            boolean isLast = position + buffer.remaining() == file.size();
            FileHash.readFully(channel, buffer, position);
            if (isLast) {
                close(); // Each peer may have hundreds of small files on their way, and descriptors are few.
            }
        } catch (IOException | RuntimeException | Error e) {
            fail(e);
        }
        if (checksEachRead) {
            check();
        }
        return failure == null;
    }

    /** A disk task calls. */
    void close() {
        CloseHelper.quietClose(channel);
        channel = null;
    }

    private void fail(Throwable error) {
        failure = error instanceof EOFException
                ? new AbortReason(AbortReason.Cause.SOURCE_CHANGED, "the file changed after it was hashed", false)
                : disk.reasonFor(error);
    }
}
