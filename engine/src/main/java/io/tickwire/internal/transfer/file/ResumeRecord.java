package io.tickwire.internal.transfer.file;

import io.tickwire.internal.files.LockedFile;
import io.tickwire.transfer.AbortReason.Cause;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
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

    private final LockedFile file;
    private final FileChannel channel;
    private final Download download;
    private final ByteBuffer record = ByteBuffer.allocate(LENGTH);

    private ResumeRecord(LockedFile file, Download download) {
        this.file = file;
        this.channel = file.channel();
        this.download = download;
        String sha256 = download.sha256();
        record.putInt(MAGIC_AND_VERSION).putLong(download.size());
        record.put(sha256 == null ? new byte[0] : HexFormat.of().parseHex(sha256));
    }

    static ResumeRecord lock(Path part, Download download) throws IOException {
        LockedFile file = LockedFile.tryLock(FileNames.recordOf(part));
        if (file == null) {
            throw new AbortException(Cause.BUSY, "something else is receiving this file");
        }
        return new ResumeRecord(file, download);
    }

    /** Returns how many bytes are whole, or 0 if the record is of another file, another version, or damaged. */
    long load(ByteBuffer scratch) throws IOException {
        if (download.sha256() == null || channel.size() != LENGTH) {
            return 0;
        }
        FileHash.readFully(channel, scratch.limit(LENGTH), 0);
        long wholeBytes = scratch.getLong(WHOLE_BYTES_OFFSET);
        boolean same = scratch.slice(0, WHOLE_BYTES_OFFSET).equals(record.slice(0, WHOLE_BYTES_OFFSET));
        return same && wholeBytes >= 0 && wholeBytes <= download.size() ? wholeBytes : 0;
    }

    /** Writes through a direct buffer, since for any other the JDK takes direct memory that may be short. */
    void save(long wholeBytes, ByteBuffer scratch) throws IOException {
        scratch.put(record.putLong(WHOLE_BYTES_OFFSET, wholeBytes).array()).flip();
        while (scratch.hasRemaining()) {
            channel.write(scratch, scratch.position());
        }
        if (wholeBytes == 0) {
            channel.truncate(LENGTH);
        }
    }

    void delete() throws IOException {
        file.delete();
    }

    @Override
    public void close() {
        file.close();
    }
}
