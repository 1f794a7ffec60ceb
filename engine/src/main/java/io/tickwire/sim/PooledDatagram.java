package io.tickwire.sim;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.support.Require;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A pooled datagram. Whoever holds it must pass it on or release it. While it crosses a link, it is scheduled as the
 * event of its own arrival.
 */
final class PooledDatagram extends SimEvent implements SimDatagram {
    static final int MAX_BYTES = 65_507;
    private static final int USUAL_BYTES = 1_472;

    final Address source = new Address();
    final Address destination = new Address();
    final UnsafeBuffer payload = new UnsafeBuffer(0, 0);
    long timeNs;

    /** What the receiver's clock read when the datagram reached its socket. */
    long arrivalStampNs;

    @Nullable
    Link link;

    private final Pool pool;
    private byte[] bytes;

    private PooledDatagram(Pool pool, int capacity) {
        this.pool = pool;
        bytes = new byte[capacity];
    }

    PooledDatagram duplicate() {
        return pool.take().fillFrom(this);
    }

    void release() {
        pool.free.push(this);
    }

    PooledDatagram fill(DirectBuffer buffer, int offset, int length) {
        Require.between("length", length, 0, MAX_BYTES);
        if (length > bytes.length) {
            bytes = new byte[length];
        }
        buffer.getBytes(offset, bytes, 0, length);
        payload.wrap(bytes, 0, length);
        return this;
    }

    private PooledDatagram fillFrom(PooledDatagram other) {
        source.set(other.source);
        destination.set(other.destination);
        timeNs = other.timeNs;
        return fill(other.payload, 0, other.length());
    }

    @Override
    void fire() {
        requireNonNull(link).deliver(this);
    }

    @Override
    public InetSocketAddress from() {
        return source.toSocketAddress();
    }

    @Override
    public InetSocketAddress to() {
        return destination.toSocketAddress();
    }

    @Override
    public DirectBuffer buffer() {
        return payload;
    }

    @Override
    public int length() {
        return payload.capacity();
    }

    @Override
    public int ipBytes() {
        return length() + destination.headerBytes();
    }

    @Override
    public long timeNs() {
        return timeNs;
    }

    @Override
    public byte[] toBytes() {
        return Arrays.copyOf(bytes, length());
    }

    @Override
    public SimDatagram copy() {
        return new PooledDatagram(pool, length()).fillFrom(this);
    }

    @Override
    public String toString() {
        return length() + " bytes from " + source + " to " + destination + " at " + timeNs + " ns";
    }

    /**
     * Spare datagrams. Growing one at a time would allocate at every new peak of traffic and upset tests that count
     * garbage, so an empty pool doubles its size.
     */
    static final class Pool {
        private static final int MIN_GROWTH = 256;
        private static final int MAX_GROWTH = 8_192;

        private final ArrayDeque<PooledDatagram> free = new ArrayDeque<>();
        private int size;

        PooledDatagram take() {
            if (free.isEmpty()) {
                int growth = Math.max(MIN_GROWTH, Math.min(size, MAX_GROWTH));
                for (int i = 0; i < growth; i++) {
                    free.push(new PooledDatagram(this, USUAL_BYTES));
                }
                size += growth;
            }
            return free.pop();
        }
    }
}
