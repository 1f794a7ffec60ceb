package io.tickwire.tools.packets;

import static io.tickwire.tools.packets.Envelopes.u8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What is under a captured packet's link, tunnel, IP and UDP headers.
 *
 * @param length the datagram's size, which is above the payload's if the capture or IP fragmentation cut it
 * @param connectionId the connection's {@code id()}, which the engine's own captures put behind each IP packet
 */
record UdpDatagram(
        InetSocketAddress from, InetSocketAddress to, DirectBuffer payload, int length, OptionalLong connectionId) {
    private static final int HOP_BY_HOP = 0;
    private static final int UDP = 17;
    private static final int ROUTING = 43;
    private static final int FRAGMENT = 44;
    private static final int DESTINATION_OPTIONS = 60;
    private static final int UDP_HEADER_BYTES = 8;
    private static final int TRAILER_BYTES = 12;
    private static final int TRAILER_MAGIC = 0x54574944;

    /** Returns the datagram that starts in a packet, inside any tunnels, or null if none does. */
    static @Nullable UdpDatagram in(CaptureReader.Packet packet) throws IOException {
        try {
            ByteBuffer bytes = Envelopes.ipOnLink(packet.linkType(), packet.bytes());
            for (Ip ip = ip(bytes); ip != null; ip = ip(bytes)) {
                if (ip.protocol() != UDP) {
                    bytes = Envelopes.ipInIp(ip.protocol(), ip.payload());
                    continue;
                }
                int port = ip.payload().getChar(2);
                ByteBuffer payload = Envelopes.from(ip.payload(), UDP_HEADER_BYTES);
                if (!Envelopes.isUdpTunnel(port, payload)) {
                    return udp(ip, payload);
                }
                bytes = Envelopes.ipInUdpTunnel(port, payload);
            }
            return null;
        } catch (IndexOutOfBoundsException cutInItsHeaders) {
            return null;
        }
    }

    boolean isWhole() {
        return payload.capacity() == length;
    }

    boolean usesAnyOf(List<Integer> ports) {
        return ports.contains(from.getPort()) || ports.contains(to.getPort());
    }

    /** Returns one of the datagrams that segmentation offload merged into this one. */
    UdpDatagram segment(int offset, int segmentBytes) {
        int bytes = Math.min(segmentBytes, length - offset);
        return new UdpDatagram(from, to, new UnsafeBuffer(payload, offset, bytes), bytes, connectionId);
    }

    private static @Nullable Ip ip(@Nullable ByteBuffer ip) throws IOException {
        if (ip == null) {
            return null;
        }
        return switch (u8(ip, 0) >> 4) {
            case 4 -> ipv4(ip);
            case 6 -> ipv6(ip);
            default -> null;
        };
    }

    private static @Nullable Ip ipv4(ByteBuffer ip) throws IOException {
        int headerBytes = (u8(ip, 0) & 0x0F) * 4;
        boolean laterFragment = (ip.getChar(6) & 0x1FFF) != 0;
        if (laterFragment || headerBytes < 20) {
            return null;
        }
        return Ip.of(address(ip, 12, 4), address(ip, 16, 4), u8(ip, 9), ip, headerBytes, ip.getChar(2));
    }

    private static Ip ipv6(ByteBuffer ip) throws IOException {
        int offset = 40;
        int next = u8(ip, 6);
        while (next == HOP_BY_HOP
                || next == ROUTING
                || next == DESTINATION_OPTIONS
                || (next == FRAGMENT && ip.getChar(offset + 2) >> 3 == 0)) {
            int headerBytes = next == FRAGMENT ? 8 : 8 * (u8(ip, offset + 1) + 1);
            next = u8(ip, offset);
            offset += headerBytes;
        }
        return Ip.of(address(ip, 8, 16), address(ip, 24, 16), next, ip, offset, 40 + ip.getChar(4));
    }

    /** The checksum is not looked at: on the sending host it is often left to the network card. */
    private static UdpDatagram udp(Ip ip, ByteBuffer payload) {
        ByteBuffer header = ip.payload();
        int length = header.getChar(4) - UDP_HEADER_BYTES;
        ByteBuffer trailer = ip.trailer();
        boolean hasId = trailer.limit() == TRAILER_BYTES && trailer.getInt(0) == TRAILER_MAGIC;
        return new UdpDatagram(
                new InetSocketAddress(ip.from(), header.getChar(0)),
                new InetSocketAddress(ip.to(), header.getChar(2)),
                new UnsafeBuffer(payload.slice(0, Math.min(length, payload.limit()))),
                length,
                hasId ? OptionalLong.of(trailer.getLong(Integer.BYTES)) : OptionalLong.empty());
    }

    private static InetAddress address(ByteBuffer ip, int offset, int length) throws IOException {
        byte[] address = new byte[length];
        ip.get(offset, address);
        return InetAddress.getByAddress(address);
    }

    /** An IP packet, and what the capture has behind it. */
    private record Ip(InetAddress from, InetAddress to, int protocol, ByteBuffer payload, ByteBuffer trailer) {
        static Ip of(InetAddress from, InetAddress to, int protocol, ByteBuffer ip, int headerBytes, int totalBytes) {
            int end = Math.min(totalBytes, ip.limit());
            return new Ip(from, to, protocol, ip.slice(headerBytes, end - headerBytes), Envelopes.from(ip, end));
        }
    }
}
