package io.tickwire.codec.udt;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * A request to give up a message. The header's info is its number.
 *
 * <pre>
 * 16               20              24
 * | first sequence | last sequence |
 * </pre>
 */
public final class UdtDrop {
    public static final int BYTES = 24;

    private UdtDrop() {}

    public static int write(MutableDirectBuffer buffer, int destination, int messageNumber, long first, long last) {
        int offset = UdtHeader.writeControl(buffer, UdtHeader.DROP, messageNumber, destination);
        offset = UdtHeader.putWord(buffer, offset, UdtHeader.narrow(first));
        return UdtHeader.putWord(buffer, offset, UdtHeader.narrow(last));
    }

    public static long first(DirectBuffer buffer, long expected) {
        return UdtHeader.widen(UdtHeader.word(buffer, 0), expected);
    }

    public static long last(DirectBuffer buffer, long expected) {
        return UdtHeader.widen(UdtHeader.word(buffer, 1), expected);
    }
}
