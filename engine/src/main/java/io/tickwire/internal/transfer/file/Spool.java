package io.tickwire.internal.transfer.file;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.memory.Slabs;
import io.tickwire.internal.support.Time;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.OneToOneConcurrentArrayQueue;
import org.agrona.concurrent.UnsafeBuffer;
import org.jctools.queues.atomic.SpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Received bytes on their way to the disk, for all sinks together. It holds them only until they are written, in or out
 * of order, so a peer that stalls holds no memory. Its free room is the credit that slows senders to the disk's pace.
 */
final class Spool {
    /** A record is its position in the file (i64), its length (i32) and its bytes, and lies within one slab. */
    private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;

    /** A slab in the chain from the oldest record to the newest. */
    private static final class Chunk {
        final ByteBuffer slab;
        final UnsafeBuffer view;

        /** Where the records end, which is known once the next chunk is begun. */
        volatile int end = Integer.MAX_VALUE;

        @Nullable
        Chunk next;

        Chunk(ByteBuffer slab) {
            this.slab = slab;
            view = new UnsafeBuffer(slab);
        }
    }

    private final SlabSupply slabs;
    private final int maxChunks;
    private final Queue<Chunk> emptied;

    /** The file of each record, in the same order. */
    private final Queue<PartialFile> files = new SpscUnboundedAtomicArrayQueue<>(4096);

    /** Raising it publishes a record, and any chunk that was begun for it, to the disk's thread. */
    private final AtomicInteger recordCount = new AtomicInteger();

    private final AtomicInteger chunksInUse = new AtomicInteger();

    // The protocol's thread appends. It counts the peers that wrote in this second and the last, which share the room.
    private @Nullable Chunk tail;
    private int tailIndex;
    private long second;
    private int writerCount;
    private int lastWriterCount;

    // The disk's thread reads, and gathers neighbouring records into one write.
    private @Nullable Chunk head;
    private int headIndex;
    private @Nullable PartialFile runFile;
    private long runPosition;

    Spool(SlabSupply slabs, int memoryBytes) {
        this.slabs = slabs;
        maxChunks = memoryBytes / Slabs.BYTES;
        emptied = new OneToOneConcurrentArrayQueue<>(maxChunks);
    }

    boolean isEmpty() {
        return recordCount.get() == 0;
    }

    /** Counts a peer that last wrote in {@code lastSecond}, and returns this second. */
    long countWriter(long lastSecond, long nowNs) {
        roll(nowNs);
        if (lastSecond != second) {
            writerCount++;
        }
        return second;
    }

    /** Returns one peer's share of the room. An eighth is kept back for segments that were sent on older credit. */
    long roomBytes(int segmentBytes, long nowNs) {
        roll(nowNs);
        int freeChunks = slabs.isShort(nowNs) ? emptied.size() : maxChunks - chunksInUse.get();
        int recordBytes = HEADER_BYTES + segmentBytes;
        long segments = (long) freeChunks * (Slabs.BYTES / recordBytes) + (Slabs.BYTES - tailIndex) / recordBytes;
        return segments * segmentBytes * 7 / 8 / Math.max(1, Math.max(writerCount, lastWriterCount));
    }

    /** Copies bytes that are bound for a file, and tells whether there was room. The protocol's thread calls. */
    boolean add(PartialFile file, long position, DirectBuffer source, int offset, int length, long nowNs) {
        if ((tail == null || tailIndex + HEADER_BYTES + length > Slabs.BYTES) && !extend(nowNs)) {
            return false;
        }
        UnsafeBuffer view = requireNonNull(tail).view;
        view.putLong(tailIndex, position);
        view.putInt(tailIndex + Long.BYTES, length);
        view.putBytes(tailIndex + HEADER_BYTES, source, offset, length);
        files.add(file);
        tailIndex += HEADER_BYTES + length;
        recordCount.incrementAndGet();
        return true;
    }

    /** Writes all that was added before this call, through a buffer. The disk's thread calls. */
    void writeOut(ByteBuffer run) {
        run.clear();
        for (int left = recordCount.get(); left > 0; left--) {
            Chunk chunk = requireNonNull(head);
            while (headIndex == chunk.end) {
                head = requireNonNull(chunk.next);
                headIndex = 0;
                emptied.add(chunk);
                chunksInUse.decrementAndGet();
                chunk = head;
            }
            gather(chunk.view, run);
            recordCount.decrementAndGet();
        }
        writeRun(run);
    }

    /** Gives back the slabs that hold nothing. The protocol's thread calls. */
    void trim() {
        for (Chunk chunk; (chunk = emptied.poll()) != null; ) {
            Slabs.giveBack(chunk.slab);
        }
    }

    /** Gives back every slab. The disk's thread calls, after the protocol's has stopped. */
    void close() {
        trim();
        for (; head != null; head = head.next) {
            Slabs.giveBack(head.slab);
        }
    }

    private boolean extend(long nowNs) {
        if (chunksInUse.get() == maxChunks) {
            return false;
        }
        Chunk chunk = emptied.poll();
        if (chunk == null) {
            ByteBuffer slab = slabs.take(nowNs);
            if (slab == null) {
                return false;
            }
            chunk = new Chunk(slab);
        }
        chunksInUse.incrementAndGet();
        chunk.next = null;
        chunk.end = Integer.MAX_VALUE;
        if (tail == null) {
            head = chunk;
        } else {
            tail.next = chunk;
            tail.end = tailIndex;
        }
        tail = chunk;
        tailIndex = 0;
        return true;
    }

    private void gather(UnsafeBuffer view, ByteBuffer run) {
        PartialFile file = files.remove();
        long position = view.getLong(headIndex);
        int length = view.getInt(headIndex + Long.BYTES);
        if (!file.equals(runFile) || position != runPosition + run.position() || length > run.remaining()) {
            writeRun(run);
            runFile = file;
            runPosition = position;
        }
        view.getBytes(headIndex + HEADER_BYTES, run, length);
        headIndex += HEADER_BYTES + length;
    }

    private void writeRun(ByteBuffer run) {
        if (runFile != null) {
            runFile.write(run.flip(), runPosition);
            runFile = null;
        }
        run.clear();
    }

    private void roll(long nowNs) {
        long now = nowNs / Time.SECOND_NS;
        if (now != second) {
            lastWriterCount = now == second + 1 ? writerCount : 0;
            writerCount = 0;
            second = now;
        }
    }
}
