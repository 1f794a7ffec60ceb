package io.tickwire.perf.peer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import kcp.Kcp;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * KCP in its fastest mode: no delay, a 10 ms interval, a resend after two skips and no congestion window.
 *
 * <p>The protocol object is driven directly, as KCP's own manual does. That spares it the two thread hand-overs per
 * message of the library's {@code KcpServer}.
 */
final class KcpNode extends DatagramNode<KcpNode.KcpLink> {
    private static final int INTERVAL_MS = 10;
    private static final int FAST_RESEND = 2;
    private static final int HEADER_BYTES = 24;
    private static final int WINDOW_SEGMENTS = 1024;

    private final UnsafeBuffer view = new UnsafeBuffer(0, 0);
    private final ByteBuffer staging;
    private long nextUpdateMs;

    KcpNode(Setup setup) throws IOException {
        super(setup, Math.min(setup.waitMs(), INTERVAL_MS));
        staging = ByteBuffer.allocateDirect(Math.max(Setup.DATAGRAM_BYTES, setup.messageBytes()));
    }

    @Override
    KcpLink newLink(Wire wire, int inboundBytes) {
        return new KcpLink(wire);
    }

    /** Timers run last, so that acknowledgements ride on the messages of this turn. */
    @Override
    public void flush() throws IOException {
        super.flush();
        long nowMs = System.currentTimeMillis();
        if (nowMs >= nextUpdateMs) {
            nextUpdateMs = nowMs + INTERVAL_MS;
            for (int i = 0; i < links.size(); i++) {
                links.get(i).update(nowMs);
            }
        }
    }

    /** A segment keeps a slice of the buffer that it came in, so each needs a pooled buffer of its own. */
    private static ByteBuf pooledCopy(ByteBuffer bytes) {
        return PooledByteBufAllocator.DEFAULT.directBuffer(bytes.remaining()).writeBytes(bytes);
    }

    final class KcpLink implements DatagramLink, Unflushed.Holder {
        private final Kcp kcp;
        private Inbox inbox = (buffer, offset, length) -> {};
        private boolean held;

        KcpLink(Wire wire) {
            kcp = new Kcp(1, (datagram, sender) -> {
                try {
                    wire.send(datagram.internalNioBuffer(datagram.readerIndex(), datagram.readableBytes()));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                } finally {
                    datagram.release();
                }
            });
            kcp.nodelay(true, INTERVAL_MS, FAST_RESEND, true);
            kcp.setMtu(Setup.DATAGRAM_BYTES);
            kcp.setSndWnd(WINDOW_SEGMENTS);
            kcp.setRcvWnd(WINDOW_SEGMENTS);
            kcp.setByteBufAllocator(PooledByteBufAllocator.DEFAULT);
        }

        @Override
        public void deliverTo(Inbox inbox) {
            this.inbox = inbox;
        }

        @Override
        public boolean offer(DirectBuffer buffer, int offset, int length) {
            if (kcp.waitSnd() >= 2 * WINDOW_SEGMENTS) {
                return false;
            }
            buffer.getBytes(offset, staging.clear(), length);
            ByteBuf message = pooledCopy(staging.flip());
            kcp.send(message);
            message.release();
            hold();
            return true;
        }

        @Override
        public void onDatagram(ByteBuffer datagram) {
            ByteBuf copy = pooledCopy(datagram);
            kcp.input(copy, true, System.currentTimeMillis());
            copy.release();
            while (kcp.canRecv()) {
                ByteBuf message = kcp.mergeRecv();
                view.wrap(message.memoryAddress() + message.readerIndex(), message.readableBytes());
                inbox.onMessage(view, 0, view.capacity());
                message.release();
            }
            // Acknowledgements ride on an answer or wait for the interval, which would stall a stream.
            if (setup.streams()) {
                hold();
            }
        }

        private void hold() {
            if (!held) {
                held = true;
                unflushed.add(this);
            }
        }

        @Override
        public boolean release() {
            held = false;
            kcp.flush(false, System.currentTimeMillis());
            return true;
        }

        void update(long nowMs) {
            if (kcp.checkFlush()) {
                kcp.flush(false, nowMs);
            }
        }

        @Override
        public int fullMessageBytes() {
            return Setup.DATAGRAM_BYTES - HEADER_BYTES;
        }
    }
}
