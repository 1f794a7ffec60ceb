package io.tickwire.tools.packets;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the IP packet inside a link's or a tunnel's headers. Each method gives null if they hold something else, and
 * throws {@link IndexOutOfBoundsException} if they are cut short.
 */
final class Envelopes {
    static final int LINK_RAW = 101;

    private static final int LINK_NULL = 0;
    private static final int LINK_ETHERNET = 1;
    private static final int LINK_PPPOE = 51;
    private static final int LINK_LOOP = 108;
    private static final int LINK_LINUX_COOKED = 113;
    private static final int LINK_IPV4 = 228;
    private static final int LINK_IPV6 = 229;
    private static final int LINK_LINUX_COOKED_2 = 276;

    private static final int ETHER_IPV4 = 0x0800;
    private static final int ETHER_IPV6 = 0x86DD;
    private static final int ETHER_BRIDGED = 0x6558;
    private static final int ETHER_VLAN = 0x8100;
    private static final int ETHER_OUTER_VLAN = 0x88A8;
    private static final int ETHER_OLD_OUTER_VLAN = 0x9100;
    private static final int ETHER_PPPOE_SESSION = 0x8864;

    private static final int PPPOE_HEADER_BYTES = 6;
    private static final int PPP_IPV4 = 0x21;
    private static final int PPP_IPV6 = 0x57;

    private static final int IPV4_IN_IP = 4;
    private static final int IPV6_IN_IP = 41;
    private static final int GRE = 47;

    /** A checksum, a key and a sequence number, each of which adds four bytes. */
    private static final int GRE_OPTIONAL_FIELDS = 0xB000;

    private static final int VXLAN_PORT = 4789;
    private static final int LINUX_VXLAN_PORT = 8472;
    private static final int GENEVE_PORT = 6081;
    private static final int VXLAN_HAS_NETWORK_ID = 0x08;
    private static final int VXLAN_HAS_GROUP_POLICY = 0x80;
    private static final int TUNNEL_HEADER_BYTES = 8;

    private Envelopes() {}

    static @Nullable ByteBuffer ipOnLink(int linkType, ByteBuffer bytes) throws IOException {
        return switch (linkType) {
            case LINK_RAW, LINK_IPV4, LINK_IPV6 -> bytes;
            case LINK_NULL, LINK_LOOP -> from(bytes, 4); // Systems number the families differently, so ask IP.
            case LINK_ETHERNET -> ether(bytes, 12, 14);
            case LINK_PPPOE -> pppoe(bytes, 0);
            case LINK_LINUX_COOKED -> ether(bytes, 14, 16);
            case LINK_LINUX_COOKED_2 -> ether(bytes, 0, 20);
            default ->
                throw new IOException("link type " + linkType
                        + " is not supported: capture Ethernet, Linux cooked, loopback or raw IP");
        };
    }

    /** Looks into the payload of an IP packet. */
    static @Nullable ByteBuffer ipInIp(int protocol, ByteBuffer payload) {
        return switch (protocol) {
            case IPV4_IN_IP, IPV6_IN_IP -> payload;
            case GRE -> tunnelled(payload, 4 + 4 * Integer.bitCount(payload.getChar(0) & GRE_OPTIONAL_FIELDS));
            default -> null;
        };
    }

    /** Tells whether a datagram to this port is VXLAN (RFC 7348) or Geneve (RFC 8926). */
    static boolean isUdpTunnel(int port, ByteBuffer payload) {
        if (payload.limit() < TUNNEL_HEADER_BYTES || u8(payload, 7) != 0) {
            return false;
        }
        int type = payload.getChar(2);
        return switch (port) {
            case VXLAN_PORT, LINUX_VXLAN_PORT -> (u8(payload, 0) & ~VXLAN_HAS_GROUP_POLICY) == VXLAN_HAS_NETWORK_ID;
            case GENEVE_PORT ->
                u8(payload, 0) >> 6 == 0 && (type == ETHER_BRIDGED || type == ETHER_IPV4 || type == ETHER_IPV6);
            default -> false;
        };
    }

    static @Nullable ByteBuffer ipInUdpTunnel(int port, ByteBuffer payload) {
        return port == GENEVE_PORT
                ? tunnelled(payload, TUNNEL_HEADER_BYTES + 4 * u8(payload, 0))
                : ether(from(payload, TUNNEL_HEADER_BYTES), 12, 14);
    }

    /** GRE and Geneve both name what follows by an EtherType in their third and fourth bytes. */
    private static @Nullable ByteBuffer tunnelled(ByteBuffer bytes, int headerBytes) {
        return bytes.getChar(2) == ETHER_BRIDGED
                ? ether(from(bytes, headerBytes), 12, 14)
                : ether(bytes, 2, headerBytes);
    }

    private static @Nullable ByteBuffer ether(ByteBuffer bytes, int typeOffset, int headerBytes) {
        int type = bytes.getChar(typeOffset);
        int offset = headerBytes;
        for (; type == ETHER_VLAN || type == ETHER_OUTER_VLAN || type == ETHER_OLD_OUTER_VLAN; offset += 4) {
            type = bytes.getChar(offset + 2);
        }
        return switch (type) {
            case ETHER_IPV4, ETHER_IPV6 -> from(bytes, offset);
            case ETHER_PPPOE_SESSION -> pppoe(bytes, offset);
            default -> null;
        };
    }

    /** PPP's protocol number takes two bytes, or one where its leading zero is left out (RFC 1661, section 6.5). */
    private static @Nullable ByteBuffer pppoe(ByteBuffer bytes, int offset) {
        int at = offset + PPPOE_HEADER_BYTES;
        at += u8(bytes, at) == 0 ? 1 : 0;
        return u8(bytes, at) == PPP_IPV4 || u8(bytes, at) == PPP_IPV6 ? from(bytes, at + 1) : null;
    }

    static ByteBuffer from(ByteBuffer bytes, int offset) {
        return bytes.slice(offset, bytes.limit() - offset);
    }

    static int u8(ByteBuffer bytes, int offset) {
        return Byte.toUnsignedInt(bytes.get(offset));
    }
}
