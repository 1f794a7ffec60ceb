package io.tickwire.internal.transfer.file;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.support.Time;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.BufferUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jctools.queues.SpscUnboundedArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Received bytes on their way to the disk, for all sinks together. It holds them only until they are written, in or out
 * of order, so a peer that stalls holds no memory. Its free room is the credit that slows senders to the disk's pace.
 */
final class Spool {
    /** A record is the position in the file and the bytes; the ring adds a header and pads. */
    private static final int RECORD_OVERHEAD_BYTES = Long.BYTES + RecordDescriptor.HEADER_LENGTH + 8;

    private final int capacity;

    /** The file of each record in the ring, in the same order. */
    private final Queue<PartialFile> files = new SpscUnboundedArrayQueue<>(4096);

    private final AtomicInteger recordCount = new AtomicInteger();
    private final MessageHandler gatherer = this::gather;
    private @Nullable OneToOneRingBuffer ring;

    // The protocol's thread counts the sinks that wrote in this second and the last, to share the room among them.
    private long second;
    private int writerCount;
    private int lastWriterCount;

    // The disk's thread gathers neighbouring records into one write.
    private ByteBuffer run = ByteBuffer.allocate(0);
    private @Nullable PartialFile runFile;
    private long runPosition;

    Spool(int memoryBytes) {
        capacity = Integer.highestOneBit(memoryBytes);
    }

    boolean isEmpty() {
        return recordCount.get() == 0;
    }

    /** Counts a sink that last wrote in {@code lastSecond}, and returns this second. */
    long countWriter(long lastSecond, long nowNs) {
        roll(nowNs);
        if (lastSecond != second) {
            writerCount++;
        }
        return second;
    }

    /** Returns one sink's share of the room. An eighth is kept back for segments that were sent on older credit. */
    long roomBytes(int segmentBytes, long nowNs) {
        roll(nowNs);
        long free = Math.max(0, capacity - capacity / 8 - (ring == null ? 0 : ring.size()));
        int writers = Math.max(1, Math.max(writerCount, lastWriterCount));
        return free * segmentBytes / (segmentBytes + RECORD_OVERHEAD_BYTES) / writers;
    }

    /** Copies bytes that are bound for a file, and tells whether there was room. The protocol's thread calls. */
    boolean add(PartialFile file, long position, DirectBuffer source, int offset, int length) {
        if (ring == null) {
            int bytes = capacity + RingBufferDescriptor.TRAILER_LENGTH;
            ring = new OneToOneRingBuffer(new UnsafeBuffer(BufferUtil.allocateDirectAligned(bytes, 64)));
        }
        int index = ring.tryClaim(1, Long.BYTES + length);
        if (index < 0) {
            return false;
        }
        ring.buffer().putLong(index, position);
        ring.buffer().putBytes(index + Long.BYTES, source, offset, length);
        files.add(file);
        ring.commit(index);
        recordCount.incrementAndGet();
        return true;
    }

    /** Writes all that was added before this call. The disk's thread calls. */
    void writeOut(ByteBuffer scratch) {
        run = scratch.clear();
        for (int left = recordCount.get(); left > 0; ) {
            // In small batches, because the ring frees their room only when a batch is done.
            int count = requireNonNull(ring).read(gatherer, Math.min(left, 64));
            recordCount.addAndGet(-count);
            left -= count;
        }
        writeRun();
    }

    private void gather(int unusedType, MutableDirectBuffer buffer, int index, int recordLength) {
        PartialFile file = files.remove();
        long position = buffer.getLong(index);
        int length = recordLength - Long.BYTES;
        if (!file.equals(runFile) || position != runPosition + run.position() || length > run.remaining()) {
            writeRun();
            runFile = file;
            runPosition = position;
        }
        buffer.getBytes(index + Long.BYTES, run, length);
    }

    private void writeRun() {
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
