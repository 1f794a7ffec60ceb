package io.tickwire.internal.security.token;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tickwire.internal.files.AtomicFiles;
import io.tickwire.internal.files.FileErrors;
import io.tickwire.internal.files.LockedFile;
import io.tickwire.internal.security.keys.TextForm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Spent tokens on disk. It blocks, so it is opened by the thread that starts the server and written in the background.
 * Two servers would overwrite each other's records, so it holds a lock, on a second file since compacting replaces this
 * one.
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

    private final int capacity;
    private final Queue<SpentTokens.SpentToken> unwritten = new ConcurrentLinkedQueue<>();
    private Path file;
    private @Nullable LockedFile lock;
    private long createdMs;
    private int records;
    private int compactAtRecords;

    TokenJournal(Path file, int capacity) {
        this.file = TextForm.requireFileName(file).toAbsolutePath();
        this.capacity = capacity;
    }

    /** Returns what the file holds, creating it if it is missing. */
    synchronized SpentTokens open(long nowMs, long cutoffMs) {
        Path given = file;
        try {
            file = AtomicFiles.followLinks(given);
            lock = LockedFile.tryLock(file.resolveSibling(file.getFileName() + ".lock"));
            if (lock == null) {
                throw new IOException("another server is using it");
            }
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                throw new IOException("it is not a regular file");
            }
            createdMs = nowMs;
            boolean isNew = !Files.exists(file) || Files.size(file) == 0;
            SpentTokens spent = isNew ? new SpentTokens(capacity, 0) : read(cutoffMs);
            rewrite(spent);
            return spent;
        } catch (IOException e) {
            close();
            throw FileErrors.failure("cannot use spentTokensFile", given, e);
        }
    }

    /** Leaves the file to the next server. Tokens that are still unwritten have let nobody in. */
    synchronized void close() {
        if (lock != null) {
            CloseHelper.quietClose(lock::delete);
            lock.close();
            lock = null;
        }
    }

    /** Returns when the file was first made. It knows nothing of tokens from before then. */
    long createdMs() {
        return createdMs;
    }

    /** Queues a token for the next {@link #sync}. Any thread may call. */
    void add(SpentTokens.SpentToken entry) {
        unwritten.add(entry);
    }

    /**
     * Writes and flushes all tokens added so far, so that many joins share one flush. It writes after the last whole
     * record, over anything that a failed attempt left.
     */
    synchronized void sync(long cutoffMs) throws IOException {
        List<SpentTokens.SpentToken> batch = List.copyOf(unwritten);
        if (batch.isEmpty() || lock == null) {
            return;
        }
        if (records >= compactAtRecords) {
            rewrite(read(cutoffMs));
        }
        ByteBuffer bytes = ByteBuffer.allocate(batch.size() * RECORD_BYTES);
        batch.forEach(entry -> put(bytes, entry));
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
            writeAndForce(channel.position(HEADER_BYTES + (long) records * RECORD_BYTES), bytes.flip());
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
            spent.add(new SpentTokens.SpentToken(new UUID(in.getLong(), in.getLong()), in.getLong()), cutoffMs);
        }
        return spent;
    }

    private void rewrite(SpentTokens spent) throws IOException {
        int count = spent.entries().size();
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + count * RECORD_BYTES);
        out.putLong(MAGIC).putLong(createdMs).putLong(spent.horizonMs());
        spent.entries().forEach(entry -> put(out, entry));
        Path draft = file.resolveSibling(file.getFileName() + ".tmp");
        try (FileChannel channel = AtomicFiles.create(draft, file)) {
            writeAndForce(channel, out.flip());
        }
        AtomicFiles.replace(draft, file);
        records = count;
        compactAtRecords = 2 * count + SLACK_RECORDS;
        AtomicFiles.forceDirectoryOf(file);
    }

    private static void writeAndForce(FileChannel channel, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
        channel.force(false);
    }

    private static ByteBuffer put(ByteBuffer out, SpentTokens.SpentToken entry) {
        return out.putLong(entry.id().getMostSignificantBits())
                .putLong(entry.id().getLeastSignificantBits())
                .putLong(entry.expiresMs());
    }
}
