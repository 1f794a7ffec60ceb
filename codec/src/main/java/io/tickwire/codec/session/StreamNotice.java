package io.tickwire.codec.session;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * A gateway's word to a server that a connection's datagrams go on over TCP. It is not authenticated, so it only
 * chooses a congestion control, and must come from the connection's own address.
 *
 * <pre>
 * 0      1                     5
 * | 0xE4 | connection id (u32) |
 * </pre>
 */
public final class StreamNotice {
    public static final int BYTES = 5;

    private static final byte MARK = (byte) 0xE4;

    private StreamNotice() {}

    public static boolean matches(DirectBuffer datagram) {
        return datagram.capacity() == BYTES && datagram.getByte(0) == MARK;
    }

    public static void write(MutableDirectBuffer datagram, int connectionId) {
        datagram.putByte(0, MARK);
        datagram.putInt(1, connectionId, BIG_ENDIAN);
    }

    public static int connectionId(DirectBuffer datagram) {
        return datagram.getInt(1, BIG_ENDIAN);
    }
}
