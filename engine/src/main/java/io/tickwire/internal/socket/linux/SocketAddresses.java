package io.tickwire.internal.socket.linux;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.internal.host.Address;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Reads and writes socket addresses. The family and the scope are in host order, the rest in network order.
 *
 * <pre>
 *               0        2      4         8              24      28
 * sockaddr_in   | family | port | address | zero (8) |
 * sockaddr_in6  | family | port | flow    | address (16) | scope |
 * </pre>
 */
final class SocketAddresses {
    private SocketAddresses() {}

    static void read(UnsafeBuffer buffer, int offset, Address into) {
        int port = Short.toUnsignedInt(buffer.getShort(offset + Abi.SIN_PORT, BIG_ENDIAN));
        if (buffer.getShort(offset + Abi.SIN_FAMILY) == Abi.AF_INET) {
            into.setIpv4(buffer.getInt(offset + Abi.SIN_ADDRESS, BIG_ENDIAN), port);
        } else {
            readIpv6(buffer, offset + Abi.SIN6_ADDRESS, port, buffer.getInt(offset + Abi.SIN6_SCOPE), into);
        }
    }

    static void readIpv6(UnsafeBuffer buffer, int offset, int port, int scopeId, Address into) {
        into.set(buffer.getLong(offset, BIG_ENDIAN), buffer.getLong(offset + Long.BYTES, BIG_ENDIAN), port, scopeId);
    }

    /** Returns the length written. An IPv6 peer of an IPv4 socket is written as it is, for the kernel to refuse. */
    static int write(UnsafeBuffer buffer, int offset, Address address, boolean ipv6Socket) {
        buffer.putShort(offset + Abi.SIN_PORT, (short) address.port(), BIG_ENDIAN);
        if (!ipv6Socket && address.isIpv4()) {
            buffer.putShort(offset + Abi.SIN_FAMILY, (short) Abi.AF_INET);
            buffer.putInt(offset + Abi.SIN_ADDRESS, (int) address.low(), BIG_ENDIAN);
            return Abi.SIN_BYTES;
        }
        buffer.putShort(offset + Abi.SIN_FAMILY, (short) Abi.AF_INET6);
        buffer.putInt(offset + Abi.SIN6_FLOW, 0);
        writeIpv6(buffer, offset + Abi.SIN6_ADDRESS, address);
        buffer.putInt(offset + Abi.SIN6_SCOPE, address.scopeId());
        return Abi.SIN6_BYTES;
    }

    static void writeIpv6(UnsafeBuffer buffer, int offset, Address address) {
        buffer.putLong(offset, address.high(), BIG_ENDIAN);
        buffer.putLong(offset + Long.BYTES, address.low(), BIG_ENDIAN);
    }
}
