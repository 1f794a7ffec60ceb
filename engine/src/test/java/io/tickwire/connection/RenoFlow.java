package io.tickwire.connection;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimHost;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** A loss-based flow on raw sockets: slow start, one more datagram per round trip, and half the window on a loss. */
final class RenoFlow {
    static final int DATAGRAM_BYTES = 1200;

    long deliveredBytes;

    private final RawSocket source;
    private final InetSocketAddress target;
    private double window = 10;
    private double slowStartEnd = Double.MAX_VALUE;
    private long next;
    private long highestAcknowledged = -1;
    private long recoveredAt;

    RenoFlow(SimHost from, SimHost to) {
        RawSocket sink = to.rawSocket(9);
        source = from.rawSocket(9).onDatagram(ack -> onAck(ack.buffer().getLong(0, BIG_ENDIAN)));
        target = sink.address();
        sink.onDatagram(data -> {
            deliveredBytes += data.ipBytes();
            sink.send(
                    data.from(),
                    ByteBuffer.allocate(8)
                            .putLong(data.buffer().getLong(0, BIG_ENDIAN))
                            .array());
        });
        fillWindow();
    }

    private void onAck(long sequence) {
        if (sequence > highestAcknowledged + 1 && sequence > recoveredAt) {
            window = Math.max(2, window / 2);
            slowStartEnd = window;
            recoveredAt = next;
        } else if (sequence > recoveredAt) {
            window += window < slowStartEnd ? 1 : 1 / window;
        }
        highestAcknowledged = sequence;
        fillWindow();
    }

    private void fillWindow() {
        while (next - highestAcknowledged - 1 < window) {
            source.send(
                    target, ByteBuffer.allocate(DATAGRAM_BYTES).putLong(next++).array());
        }
    }
}
