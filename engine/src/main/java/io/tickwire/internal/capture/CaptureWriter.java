package io.tickwire.internal.capture;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.thread.Daemons;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.ManyToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jspecify.annotations.Nullable;

/** A ring of pcap records that agents fill, and the thread that empties it into a file. */
final class CaptureWriter {
    private static final int RING_BYTES = 4 << 20;
    private static final int BATCH_BYTES = 128 << 10;
    private static final int RECORD = 1;

    /** The thread looks this often, because waking it would cost the agent a system call. */
    private static final long IDLE_NS = 5 * Time.MILLISECOND_NS;

    private final RingBuffer ring = new ManyToOneRingBuffer(new UnsafeBuffer(BufferUtil.allocateDirectAligned(
            RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH, BitUtil.CACHE_LINE_LENGTH)));
    private final AtomicLong roomBytes;
    private final AtomicLong written = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private volatile boolean finishing;
    private volatile @Nullable IOException failure;

    // The thread's own.
    private final WritableByteChannel channel;
    private final ByteBuffer batch = ByteBuffer.allocateDirect(BATCH_BYTES);
    private final UnsafeBuffer batchView = new UnsafeBuffer(batch);
    private int batchRecords;

    CaptureWriter(WritableByteChannel channel, long maxFileBytes) {
        this.channel = channel;
        roomBytes = new AtomicLong(maxFileBytes - Pcap.FILE_HEADER_BYTES);
        Pcap.writeFileHeader(batchView);
        batch.position(Pcap.FILE_HEADER_BYTES);
        Daemons.thread("tickwire-capture", this::run).start();
    }

    /** Queues a datagram, or counts it and returns false. Any thread may call, and none waits. */
    boolean offer(long connectionId, long epochNs, Address from, Address to, DirectBuffer datagram, int length) {
        int headerBytes = Pcap.headerBytes(from);
        int offset = claim(headerBytes + length + Pcap.TRAILER_BYTES);
        if (offset < 0) {
            dropped.incrementAndGet();
            return false;
        }
        Pcap.writeHeaders(ring.buffer(), offset, epochNs, from, to, length);
        ring.buffer().putBytes(offset + headerBytes, datagram, 0, length);
        Pcap.writeTrailer(ring.buffer(), offset + headerBytes + length, connectionId);
        ring.commit(offset);
        return true;
    }

    /**
     * Claims room for a record. Once one exceeds the file's limit, all later ones are refused too, so a full file has
     * no gaps near its end.
     */
    private int claim(int bytes) {
        if (failure != null || roomBytes.addAndGet(-bytes) < 0) {
            return -1;
        }
        int offset = ring.tryClaim(RECORD, bytes);
        if (offset < 0) {
            roomBytes.addAndGet(bytes);
        }
        return offset;
    }

    long written() {
        return written.get();
    }

    long dropped() {
        return dropped.get();
    }

    /** Waits until what was queued is written and the file is closed. */
    void finish() throws IOException {
        finishing = true;
        finished.join();
        IOException problem = failure;
        if (problem != null) {
            throw problem;
        }
    }

    private void run() {
        MessageHandler onRecord = (type, buffer, offset, length) -> append(buffer, offset, length);
        try (channel) {
            while (!finishing || ring.size() > 0) {
                if (ring.read(onRecord) == 0) {
                    flush();
                    LockSupport.parkNanos(IDLE_NS);
                }
            }
            flush();
        } catch (IOException e) {
            failure = failure == null ? e : failure;
        } finally {
            finished.complete(null);
        }
    }

    private void append(MutableDirectBuffer buffer, int offset, int length) {
        if (length > batch.remaining()) {
            flush();
        }
        int start = batch.position();
        batchView.putBytes(start, buffer, offset, length);
        Pcap.addChecksums(batchView, start, start + length);
        batch.position(start + length);
        batchRecords++;
    }

    private void flush() {
        batch.flip();
        try {
            while (batch.hasRemaining() && failure == null) {
                channel.write(batch);
            }
        } catch (IOException e) {
            failure = e;
        }
        (failure == null ? written : dropped).addAndGet(batchRecords);
        batch.clear();
        batchRecords = 0;
    }
}
