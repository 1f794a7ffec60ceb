package io.tickwire.internal.udt;

import io.tickwire.Limits;
import io.tickwire.codec.udt.UdtAck;
import io.tickwire.codec.udt.UdtHandshake;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.support.Settings;
import io.tickwire.udt.Udt;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * What a UDT handshake has settled.
 *
 * @param route the way to the peer
 * @param mode the socket type
 * @param localId our socket id
 * @param peerId the peer's socket id
 * @param firstSequence where both directions start
 * @param mssBytes the lower MSS of the two ends
 * @param peerWindowPackets the peer's flow window
 * @param rttNs the handshake's round trip, or 0 on a server, which does not learn it
 */
record UdtTerms(
        Route route,
        Udt.Mode mode,
        int localId,
        int peerId,
        long firstSequence,
        int mssBytes,
        int peerWindowPackets,
        long rttNs) {
    /** The smallest MSS whose datagram still holds a full ACK. */
    private static final int MIN_MSS_BYTES = UdtHeader.MSS_OVERHEAD_BYTES - UdtHeader.BYTES + UdtAck.FULL_BYTES;

    private static final int MIN_WINDOW_PACKETS = 4;

    /** Bounds what we keep unacknowledged, whatever the peer offers. */
    private static final int MAX_WINDOW_PACKETS = 1 << 16;

    private static final ChannelTable STREAM_CHANNELS = new ChannelTable(Udt.Mode.STREAM.protocol(), List.of());
    private static final ChannelTable MESSAGE_CHANNELS = new ChannelTable(Udt.Mode.MESSAGE.protocol(), List.of());

    static UdtTerms of(Route route, Udt.Mode mode, int localId, UdtHandshake peer, Settings settings, long rttNs) {
        return new UdtTerms(
                route,
                mode,
                localId,
                peer.socketId,
                peer.firstSequence,
                Math.min(peer.mssBytes, settings.get(Udt.MSS_BYTES)),
                Math.min(peer.flowWindowPackets, MAX_WINDOW_PACKETS),
                rttNs);
    }

    /** Tells whether a connection can work with the values in a peer's handshake. */
    static boolean areUsable(UdtHandshake peer) {
        return peer.version == UdtHandshake.VERSION
                && peer.mssBytes >= MIN_MSS_BYTES
                && peer.flowWindowPackets >= MIN_WINDOW_PACKETS
                && peer.firstSequence >= 0
                && peer.socketId != 0;
    }

    static void check(Settings settings) {
        int mssBytes = settings.get(Udt.MSS_BYTES);
        int datagramBytes = mssBytes - UdtHeader.MSS_OVERHEAD_BYTES + UdtHeader.BYTES;
        if (datagramBytes > SessionContext.slotBytes(settings)) {
            throw new IllegalArgumentException(Udt.MSS_BYTES + "=" + mssBytes + " needs " + Limits.DATAGRAM_BYTES
                    + " of at least " + datagramBytes);
        }
    }

    static int socketType(Udt.Mode mode) {
        return mode == Udt.Mode.STREAM ? UdtHandshake.STREAM : UdtHandshake.MESSAGE;
    }

    static void setPeerIp(UdtHandshake handshake, Address address) {
        handshake.peerIpHigh = address.isIpv4() ? address.low() << Integer.SIZE : address.high();
        handshake.peerIpLow = address.isIpv4() ? 0 : address.low();
    }

    /** Makes a handle with the sizes that hold until its handshake says otherwise. */
    static ConnectionHandle newHandle(SessionContext context, Udt.Mode mode, InetSocketAddress remote) {
        Settings settings = context.settings;
        Framing framing = framing(mode, settings.get(Udt.MSS_BYTES), MAX_WINDOW_PACKETS, settings);
        ChannelTable channels = mode == Udt.Mode.STREAM ? STREAM_CHANNELS : MESSAGE_CHANNELS;
        return new ConnectionHandle(context.queues, channels, framing, remote);
    }

    Framing framing(Settings settings) {
        return framing(mode, mssBytes, peerWindowPackets, settings);
    }

    private static Framing framing(Udt.Mode mode, int mssBytes, int windowPackets, Settings settings) {
        int payloadBytes = mssBytes - UdtHeader.MSS_OVERHEAD_BYTES;
        int maxBytes = settings.get(Limits.MAX_MESSAGE_BYTES);
        return mode == Udt.Mode.STREAM
                ? new Framing(payloadBytes, Framing.Style.STREAM, maxBytes)
                : new Framing(payloadBytes, Framing.Style.SINGLE, Math.min(maxBytes, windowPackets / 2 * payloadBytes));
    }

    int payloadBytes() {
        return mssBytes - UdtHeader.MSS_OVERHEAD_BYTES;
    }
}
