package io.tickwire.tools.packets;

import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.codec.udt.UdtHeader;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;

/** The kinds of datagram that can share a port. */
enum Wire {
    SESSION,
    HANDSHAKE,
    UDT,
    UNCONNECTED,
    UNKNOWN;

    /** Returns the kind that a datagram is if it is ours, by its first bytes. */
    static Wire resembledBy(UdpDatagram datagram) {
        DirectBuffer in = datagram.payload();
        if (SessionHeader.matches(in)) {
            return SESSION;
        } else if (UdtHeader.matches(in, in.capacity())) {
            return UDT;
        } else if (in.capacity() > 0 && PacketType.isHandshake(in.getByte(0))) {
            return HANDSHAKE;
        }
        return ChunkedPacket.hasMagic(in, 0, in.capacity()) ? UNCONNECTED : UNKNOWN;
    }

    /** Returns the datagrams that segmentation offload merged into one, or only that one. */
    static List<UdpDatagram> split(UdpDatagram run) {
        int step = run.isWhole() ? segmentBytes(run) : run.length();
        return step == run.length()
                ? List.of(run)
                : IntStream.iterate(0, offset -> offset < run.length(), offset -> offset + step)
                        .mapToObj(offset -> run.segment(offset, step))
                        .toList();
    }

    private static int segmentBytes(UdpDatagram run) {
        return switch (resembledBy(run)) {
            case SESSION -> SessionText.segmentBytes(run.payload());
            case UDT -> UdtText.segmentBytes(run.payload());
            case UNCONNECTED -> ChunkedText.segmentBytes(run.payload());
            case HANDSHAKE, UNKNOWN -> run.length();
        };
    }
}
