package io.tickwire.internal.nativewire.datagram;

import io.tickwire.codec.session.PieceFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.host.Datagram;
import org.agrona.DirectBuffer;

/**
 * Puts together a frame that came in pieces. It works on one at a time, and a newer one takes the place of an older.
 */
public final class Pieces {
    /** The frame behind its header, as if it had come in one datagram. */
    public final Datagram whole = new Datagram();

    private final byte[] bytes;
    private long firstCounter = Long.MIN_VALUE;
    private int count;
    private int wholeBytes;
    private int arrived;

    public Pieces(int maxDatagramBytes) {
        bytes = new byte[SessionHeader.BYTES + maxDatagramBytes];
    }

    /** Takes a datagram that holds a piece, and tells whether {@link #whole} is now complete. */
    public boolean add(Datagram datagram, long counter) {
        DirectBuffer buffer = datagram.buffer;
        int offset = SessionHeader.BYTES;
        int index = PieceFrame.index(buffer, offset);
        if (counter - index > firstCounter) {
            firstCounter = counter - index;
            count = PieceFrame.count(buffer, offset);
            wholeBytes = PieceFrame.wholeBytes(buffer, offset);
            arrived = 0;
        }
        if (counter - index != firstCounter
                || PieceFrame.count(buffer, offset) != count
                || PieceFrame.wholeBytes(buffer, offset) != wholeBytes
                || offset + wholeBytes > bytes.length) {
            return false;
        }
        buffer.getBytes(
                offset + PieceFrame.HEADER_BYTES,
                bytes,
                offset + PieceFrame.start(buffer, offset),
                PieceFrame.sliceBytes(buffer, offset));
        arrived |= 1 << index;
        if (Integer.bitCount(arrived) < count) {
            return false;
        }
        buffer.getBytes(0, bytes, 0, SessionHeader.BYTES);
        whole.buffer.wrap(bytes, 0, offset + wholeBytes);
        whole.route.set(datagram.route);
        whole.arrivalNs = datagram.arrivalNs;
        return true;
    }

    public long firstCounter() {
        return firstCounter;
    }

    public int count() {
        return count;
    }
}
