package io.tickwire.tools.packets;

import io.tickwire.codec.udt.UdtHeader;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Tells our wires from other UDP traffic. Half of all datagrams start as UDT data does, and QUIC's as a session's. So
 * two addresses are believed to speak a wire only once a datagram between them is unlikely to be anything else.
 */
final class Conversations {
    private static final int MAX_DIRECTIONS = 1 << 17;

    private record Direction(InetSocketAddress from, InetSocketAddress to, boolean udt) {}

    private static final class Evidence {
        boolean enough;

        @Nullable
        DirectBuffer lastHeader;
    }

    private final Map<Direction, Evidence> directions = new LinkedHashMap<>(16, 0.75f, true);
    private final List<Integer> ourPorts;

    /** All that resembles a wire is believed on {@code ourPorts}. */
    Conversations(List<Integer> ourPorts) {
        this.ourPorts = ourPorts;
    }

    /** Learns from a datagram, or from a run of them that segmentation offload merged. */
    void observe(UdpDatagram run) {
        if (!isInDoubt(run)) {
            return;
        }
        Wire wire = Wire.resembledBy(run);
        Evidence evidence = evidence(run.from(), run.to(), wire);
        for (UdpDatagram datagram : Wire.split(run)) {
            DirectBuffer in = datagram.payload();
            if (Wire.resembledBy(datagram) != wire) {
                return;
            } else if (proves(datagram, wire, evidence.lastHeader)) {
                evidence.enough = true;
                evidence(run.to(), run.from(), wire).enough = true;
                return;
            } else if (wire != Wire.HANDSHAKE) {
                evidence.lastHeader = new UnsafeBuffer(Text.copy(in, 0, Math.min(in.capacity(), UdtHeader.BYTES)));
            }
        }
    }

    /** Tells whether a datagram only resembles one of our wires so far. */
    boolean isInDoubt(UdpDatagram datagram) {
        Wire wire = Wire.resembledBy(datagram);
        return wire != Wire.UNKNOWN
                && wire != Wire.UNCONNECTED
                && datagram.connectionId().isEmpty()
                && !datagram.usesAnyOf(ourPorts)
                && !evidence(datagram.from(), datagram.to(), wire).enough;
    }

    private static boolean proves(UdpDatagram datagram, Wire wire, @Nullable DirectBuffer lastHeader) {
        DirectBuffer in = datagram.payload();
        return switch (wire) {
            case SESSION ->
                (datagram.isWhole() && SessionText.hasFrames(in))
                        || (lastHeader != null && SessionText.follows(lastHeader, in));
            case UDT ->
                UdtText.isControlOfItsSize(in, datagram.length())
                        || (lastHeader != null && UdtText.follows(lastHeader, in));
            default -> datagram.isWhole() && HandshakeText.isSound(in);
        };
    }

    private Evidence evidence(InetSocketAddress from, InetSocketAddress to, Wire wire) {
        if (directions.size() > MAX_DIRECTIONS) {
            directions.remove(directions.keySet().iterator().next());
        }
        return directions.computeIfAbsent(new Direction(from, to, wire == Wire.UDT), direction -> new Evidence());
    }
}
