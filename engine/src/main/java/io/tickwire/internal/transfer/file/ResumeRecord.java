package io.tickwire.internal.transfer.file;

import io.tickwire.transfer.AbortReason.Cause;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * The small file beside a partial download that says what it is and how much of it is whole. It is locked while in use.
 *
 * <pre>
 * 0       3              4            12        44                  52   byte offset, big-endian
 * | "TWP" | version (u8) | size (i64) | SHA-256 | whole bytes (i64) |
 * </pre>
 */
final class ResumeRecord implements AutoCloseable {
    private static final int MAGIC_AND_VERSION = 0x54575001;
    private static final int WHOLE_BYTES_OFFSET = 44;
    private static final int LENGTH = 52;

    private final Path path;
    private final FileChannel channel;
    private final Download download;
    private final ByteBuffer record = ByteBuffer.allocate(LENGTH);

    private ResumeRecord(Path path, FileChannel channel, Download download) {
        this.path = path;
        this.channel = channel;
        this.download = download;
        String sha256 = download.sha256();
        record.putInt(MAGIC_AND_VERSION).putLong(download.size());
        record.put(sha256 == null ? new byte[0] : HexFormat.of().parseHex(sha256));
    }

    static ResumeRecord lock(Download download) throws IOException {
        Path path = FileNames.temporary(download.target(), ".resume");
        FileChannel channel = FileChannel.open(
                path,
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                LinkOption.NOFOLLOW_LINKS);
        boolean locked = false;
        try {
            locked = tryLock(channel);
        } finally {
            if (!locked) {
                channel.close();
            }
        }
        if (!locked) {
            throw new Trouble(Cause.BUSY, "something else is receiving this file");
        }
        return new ResumeRecord(path, channel, download);
    }

    /** Returns how many bytes are whole, or 0 if the record is of another file, another version, or damaged. */
    long load() throws IOException {
        if (download.sha256() == null || channel.size() != LENGTH) {
            return 0;
        }
        ByteBuffer stored = ByteBuffer.allocate(LENGTH);
        FileHash.readFully(channel, stored, 0);
        long wholeBytes = stored.getLong(WHOLE_BYTES_OFFSET);
        boolean same = Arrays.equals(stored.array(), 0, WHOLE_BYTES_OFFSET, record.array(), 0, WHOLE_BYTES_OFFSET);
        return same && wholeBytes >= 0 && wholeBytes <= download.size() ? wholeBytes : 0;
    }

    void save(long wholeBytes) throws IOException {
        record.clear().putLong(WHOLE_BYTES_OFFSET, wholeBytes);
        while (record.hasRemaining()) {
            channel.write(record, record.position());
        }
        if (wholeBytes == 0) {
            channel.truncate(LENGTH);
        }
    }

    void delete() throws IOException {
        Files.deleteIfExists(path);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }
}
