package io.tickwire.udt;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Protocol;
import io.tickwire.Setting;
import io.tickwire.internal.support.Define;
import io.tickwire.internal.udt.StreamChannel;
import io.tickwire.internal.udt.UdtWire;
import java.net.InetSocketAddress;
import java.nio.channels.ByteChannel;
import java.util.List;

/**
 * UDT 4 connections on an ordinary endpoint. Their events reach the same {@link Handler} as those of native ones. This
 * wire has no encryption, no tokens, no empty messages and no channels but the three here. Any thread may call.
 */
public final class Udt {
    /** Messages with UDT's in-order flag. */
    public static final Channel ORDERED = Channel.reliable("udt-ordered");

    /** Messages without the in-order flag, which are delivered as soon as they are whole. */
    public static final Channel UNORDERED = Channel.reliableUnordered("udt-unordered");

    /** The bytes of a stream. They keep their order, but arrive in pieces of up to a packet, and cannot expire. */
    public static final Channel STREAM = Channel.reliable("udt-stream");

    /**
     * The largest packet, with its IPv4 and UDP headers. The lower value of the two ends holds. Use 1,480 for IPv6 on
     * Ethernet. Above 1,500, raise {@code datagramBytes} too.
     *
     * <p>{@code datagramBytes} must then be at least this size less 28. A packet's payload is 44 bytes less than this
     * size. Larger messages are fragmented, and a larger packet is dropped.
     */
    public static final Setting<Integer> MSS_BYTES = Define.range("udtMssBytes", 1500, 76, 9000);

    /**
     * The packets that a peer may have in flight or unpolled. A message above half of the peer's window is
     * {@code TOO_LARGE}.
     */
    public static final Setting<Integer> FLOW_WINDOW_PACKETS = Define.range("udtFlowWindowPackets", 8192, 32, 1 << 16);

    /**
     * The congestion control for sending. {@code UDT} slows down at every loss. {@code LOW_DELAY}, which native
     * connections use, tolerates light random loss.
     */
    public static final Setting<Congestion> CONGESTION = Define.any("udtCongestion", Congestion.UDT);

    /** UDT's socket types. */
    public enum Mode {
        /** {@code SOCK_STREAM}, on the channel {@link Udt#STREAM}. */
        STREAM(Protocol.of("udt4/stream", Udt.STREAM)),
        /** {@code SOCK_DGRAM}, on the channels {@link Udt#ORDERED} and {@link Udt#UNORDERED}. */
        MESSAGE(Protocol.of("udt4/message", ORDERED, UNORDERED));

        @SuppressWarnings("ImmutableEnumChecker") // A protocol is immutable, though not annotated so.
        private final Protocol protocol;

        Mode(Protocol protocol) {
            this.protocol = protocol;
        }

        /** Returns the object that {@link Connection#protocol()} gives for connections of this mode. */
        public Protocol protocol() {
            return protocol;
        }
    }

    /** The algorithms for congestion control. */
    public enum Congestion {
        /** UDT's own, which takes every loss for congestion and ignores delay. */
        UDT,
        /** That of native connections, which rides out light random loss. */
        LOW_DELAY
    }

    private Udt() {}

    /**
     * Makes a server also accept UDT clients on its port, in the given modes or else in both. Each is put to
     * {@link Handler#onJoin}, with no payload and no token.
     *
     * @throws IllegalStateException if the endpoint does not listen, accepts UDT already, or demands tokens
     */
    public static void listen(Endpoint endpoint, Mode... modes) {
        UdtWire.of(endpoint).listen(endpoint.localAddress(), List.of(modes.length == 0 ? Mode.values() : modes));
    }

    /**
     * Starts a handshake from a socket of its own and returns at once. {@link Handler#onOpen} or
     * {@link Handler#onClose} gives the outcome.
     */
    public static Connection connect(Endpoint endpoint, InetSocketAddress address, Mode mode) {
        return UdtWire.of(endpoint).dial(address, mode);
    }

    /**
     * Returns a stream connection as a channel whose reads and writes return 0 rather than wait. Its bytes go to the
     * channel instead of {@link Handler#onMessage} from now on, so call this on the polling thread, right after
     * {@link #connect} or in {@link Handler#onOpen}, and keep polling the endpoint. The stream ends when the peer
     * closes and leaves no gap; any other ending is an {@link java.io.IOException}. Closing the channel closes the
     * connection.
     *
     * @throws IllegalArgumentException if the connection is not of {@link Mode#STREAM}
     * @throws IllegalStateException if it has a channel already
     */
    public static ByteChannel asByteChannel(Connection connection) {
        return StreamChannel.open(connection, false);
    }

    /** Is like {@link #asByteChannel}, but reads and writes wait. Another thread must poll the endpoint meanwhile. */
    public static ByteChannel asBlockingByteChannel(Connection connection) {
        return StreamChannel.open(connection, true);
    }
}
