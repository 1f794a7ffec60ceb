package io.tickwire.perf.peer;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** The limit for any protocol on {@code DatagramChannel}: messages back to back, with no header and no repair. */
final class BareNode extends DatagramNode<BareNode.BareLink> {
    private final UnsafeBuffer view = new UnsafeBuffer(0, 0);
    private final ByteBuffer single = ByteBuffer.allocateDirect(Setup.DATAGRAM_BYTES);

    BareNode(Setup setup) throws IOException {
        super(setup, setup.waitMs());
    }

    @Override
    BareLink newLink(Wire wire, int inboundBytes) {
        return new BareLink(wire, inboundBytes == Setup.FULL ? Setup.DATAGRAM_BYTES : inboundBytes);
    }

    final class BareLink implements DatagramLink, Unflushed.Holder {
        private final ByteBuffer out = ByteBuffer.allocateDirect(Setup.DATAGRAM_BYTES);
        private final Wire wire;
        private final int messageBytes;
        private Inbox inbox = (buffer, offset, length) -> {};
        private boolean held;

        BareLink(Wire wire, int messageBytes) {
            this.messageBytes = messageBytes;
            this.wire = wire;
        }

        @Override
        public void deliverTo(Inbox inbox) {
            this.inbox = inbox;
        }

        @Override
        public boolean offer(DirectBuffer buffer, int offset, int length) throws IOException {
            if (setup.ticks()) { // No second message will join it, and a buffer for each player would miss the cache.
                buffer.getBytes(offset, single.clear(), length);
                wire.send(single.flip());
                return true;
            }
            if (out.remaining() < length) {
                send();
            }
            buffer.getBytes(offset, out, length);
            if (!held) {
                held = true;
                unflushed.add(this);
            }
            return true;
        }

        @Override
        public boolean release() throws IOException {
            send();
            held = false;
            return true;
        }

        private void send() throws IOException {
            wire.send(out.flip());
            out.clear();
        }

        @Override
        public void onDatagram(ByteBuffer datagram) {
            view.wrap(datagram);
            for (int offset = 0; offset < datagram.limit(); offset += messageBytes) {
                inbox.onMessage(view, offset, messageBytes);
            }
        }

        @Override
        public int fullMessageBytes() {
            return Setup.DATAGRAM_BYTES;
        }
    }
}
