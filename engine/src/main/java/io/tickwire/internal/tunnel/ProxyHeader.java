package io.tickwire.internal.tunnel;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.internal.host.Address;
import org.agrona.DirectBuffer;

/**
 * The header of the PROXY protocol's version 2, with which a balancer says whom it forwards for.
 *
 * <pre>
 * 0                12                 13                 14             16
 * | signature (12) | 0x20 + command   | family, protocol | length (u16) | source, destination, their ports | TLVs |
 * </pre>
 */
public final class ProxyHeader {
    public static final int FIXED_BYTES = 16;
    public static final int MALFORMED = -1;

    private static final long SIGNATURE_START = 0x0D0A_0D0A_000D_0A51L;
    private static final int SIGNATURE_END = 0x5549_540A;
    private static final int COMMAND_OFFSET = 12;
    private static final int FAMILY_OFFSET = 13;
    private static final int LENGTH_OFFSET = 14;
    private static final int LOCAL = 0x20;
    private static final int PROXY = 0x21;
    private static final int IPV4 = 1;
    private static final int IPV6 = 2;
    private static final int IPV4_BYTES = 4;
    private static final int IPV6_BYTES = 16;

    private ProxyHeader() {}

    public static boolean matches(DirectBuffer in) {
        return in.capacity() >= FIXED_BYTES
                && in.getLong(0, BIG_ENDIAN) == SIGNATURE_START
                && in.getInt(Long.BYTES, BIG_ENDIAN) == SIGNATURE_END;
    }

    /** Returns the length that a header which {@link #matches} claims. */
    public static int length(DirectBuffer in) {
        return FIXED_BYTES + in.getChar(LENGTH_OFFSET, BIG_ENDIAN);
    }

    /**
     * Reads the player's address into {@code source}, and returns the header's length or {@link #MALFORMED}. A header
     * of the balancer's own, as for a health check, leaves {@code source} as it is.
     */
    public static int read(DirectBuffer in, Address source) {
        if (!matches(in) || length(in) > in.capacity()) {
            return MALFORMED;
        }
        int command = in.getByte(COMMAND_OFFSET);
        int family = Byte.toUnsignedInt(in.getByte(FAMILY_OFFSET)) >> 4;
        if (command == LOCAL || (command == PROXY && family == 0)) {
            return length(in);
        }
        int portOffset = FIXED_BYTES + 2 * (family == IPV4 ? IPV4_BYTES : IPV6_BYTES);
        if (command != PROXY || family > IPV6 || length(in) < portOffset + 2 * Character.BYTES) {
            return MALFORMED;
        }
        int port = in.getChar(portOffset, BIG_ENDIAN);
        if (port == 0) {
            return MALFORMED;
        } else if (family == IPV4) {
            source.setIpv4(in.getInt(FIXED_BYTES, BIG_ENDIAN), port);
        } else {
            source.set(in.getLong(FIXED_BYTES, BIG_ENDIAN), in.getLong(FIXED_BYTES + Long.BYTES, BIG_ENDIAN), port, 0);
        }
        return length(in);
    }
}
