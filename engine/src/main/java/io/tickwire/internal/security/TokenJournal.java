package io.tickwire.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tickwire.internal.host.FileTrouble;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Spent tokens on disk. It blocks, so it is opened by the thread that starts the server and written in the background.
 *
 * <pre>
 * | "twspent1" | created (i64 epoch ms) | horizon (i64) | then for each token: id (16), expires (i64) |
 * </pre>
 */
final class TokenJournal {
    private static final long MAGIC =
            ByteBuffer.wrap("twspent1".getBytes(UTF_8)).getLong();
    private static final int HEADER_BYTES = 24;
    private static final int RECORD_BYTES = 24;
    private static final int SLACK_RECORDS = 1024;

    private final Path file;
    private final int capacity;
    private final Queue<SpentTokens.Entry> unwritten = new ConcurrentLinkedQueue<>();
    private long createdMs;
    private int records;
    private int compactAtRecords;

    TokenJournal(Path file, int capacity) {
        this.file = file.toAbsolutePath();
        this.capacity = capacity;
    }

    /** Returns what the file holds, creating it if it is missing. */
    SpentTokens open(long nowMs, long cutoffMs) {
        try {
            createdMs = nowMs;
            SpentTokens spent = Files.exists(file) ? read(cutoffMs) : new SpentTokens(capacity, 0);
            rewrite(spent);
            return spent;
        } catch (IOException e) {
            throw FileTrouble.failure("cannot use spentTokensFile", file, e);
        }
    }

    /** Returns when the file was first made. It knows nothing of tokens from before then. */
    long createdMs() {
        return createdMs;
    }

    /** Queues a token for the next {@link #sync}. Any thread may call. */
    void add(SpentTokens.Entry entry) {
        unwritten.add(entry);
    }

    /**
     * Returns once all tokens added so far are on the disk, so that a crowd shares one wait for it. Writing by position
     * overwrites what a failed attempt left.
     */
    void sync(long cutoffMs) throws IOException {
        List<SpentTokens.Entry> batch = List.copyOf(unwritten);
        if (batch.isEmpty()) {
            return;
        }
        if (records >= compactAtRecords) {
            rewrite(read(cutoffMs));
        }
        ByteBuffer bytes = ByteBuffer.allocate(batch.size() * RECORD_BYTES);
        batch.forEach(entry -> put(bytes, entry));
        bytes.flip();
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
            channel.position(HEADER_BYTES + (long) records * RECORD_BYTES);
            while (bytes.hasRemaining()) {
                channel.write(bytes);
            }
            channel.force(false);
        }
        records += batch.size();
        batch.forEach(entry -> unwritten.remove());
    }

    /** A torn last record is skipped: its client was never let in. */
    private SpentTokens read(long cutoffMs) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file));
        if (in.remaining() < HEADER_BYTES || in.getLong() != MAGIC) {
            throw new IOException("it is not a file of spent tokens that this release can read");
        }
        createdMs = in.getLong();
        SpentTokens spent = new SpentTokens(capacity, in.getLong());
        while (in.remaining() >= RECORD_BYTES) {
            spent.add(new SpentTokens.Entry(new UUID(in.getLong(), in.getLong()), in.getLong()), cutoffMs);
        }
        return spent;
    }

    private void rewrite(SpentTokens spent) throws IOException {
        int count = spent.entries().size();
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + count * RECORD_BYTES);
        out.putLong(MAGIC).putLong(createdMs).putLong(spent.horizonMs());
        spent.entries().forEach(entry -> put(out, entry));
        Path draft = file.resolveSibling(file.getFileName() + ".tmp");
        Files.write(draft, out.array(), CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
        Files.move(draft, file, ATOMIC_MOVE);
        records = count;
        compactAtRecords = 2 * count + SLACK_RECORDS;
        if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) { // Windows cannot open a directory.
            try (FileChannel directory = FileChannel.open(file.resolveSibling("."))) {
                directory.force(true);
            }
        }
    }

    private static ByteBuffer put(ByteBuffer out, SpentTokens.Entry entry) {
        return out.putLong(entry.id().getMostSignificantBits())
                .putLong(entry.id().getLeastSignificantBits())
                .putLong(entry.expiresMs());
    }
}
