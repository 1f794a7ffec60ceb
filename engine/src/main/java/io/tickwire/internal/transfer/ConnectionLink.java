package io.tickwire.internal.transfer;

import io.tickwire.Channel;
import io.tickwire.Claim;
import io.tickwire.Connection;
import io.tickwire.SendResult;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.service.SystemChannels;
import org.agrona.DirectBuffer;

/** Carries a peer's packets on the system channels of its connection. */
final class ConnectionLink implements Link {
    /** Segments are queued this far ahead of the pace: enough to cover a coarse timer, little enough to abort soon. */
    private static final long QUEUE_AHEAD_MS = 25;

    private static final long MIN_QUEUE_BYTES = Credit.INITIAL_BYTES;

    private final Connection connection;
    private final int windowPackets;
    private final Claim claim;
    private boolean used;

    ConnectionLink(Connection connection, int windowPackets, Claim claim) {
        this.connection = connection;
        this.windowPackets = windowPackets;
        this.claim = claim;
    }

    @Override
    public boolean send(Lane lane, DirectBuffer packet, int length) {
        Channel channel = switch (lane) {
            case BULK -> SystemChannels.BULK;
            case URGENT -> SystemChannels.CONTROL;
            case RELIABLE -> SystemChannels.MANIFEST;
        };
        boolean queued = connection.send(channel, packet, 0, length) == SendResult.QUEUED;
        used |= queued;
        return queued;
    }

    @Override
    public int maxPacketBytes() {
        return Math.min(connection.maxUnfragmentedBytes(), connection.maxMessageBytes());
    }

    @Override
    public long queuedBytes() {
        return connection.stats().queuedBytes(SystemChannels.BULK);
    }

    @Override
    public void postOffer(Runnable callback) {
        ServiceContext.of(connection.endpoint()).onPoller(connection, callback);
    }

    @Override
    public boolean isOpen() {
        return connection.isOpen();
    }

    @Override
    public boolean closedUnused() {
        if (used || connection.isOpen()) {
            return false;
        }
        // Only an attempt to send tells a handshake in progress from a connection that is over.
        SendResult result = connection.claim(SystemChannels.CONTROL, 1, claim);
        if (result == SendResult.QUEUED) {
            claim.abort();
        }
        return result == SendResult.CLOSED;
    }

    @Override
    public long roomBytes() {
        long aheadBytes = connection.stats().bandwidthBytesPerSecond() * QUEUE_AHEAD_MS / 1000;
        return Math.max(MIN_QUEUE_BYTES, aheadBytes) - queuedBytes();
    }

    @Override
    public int windowPackets() {
        return windowPackets;
    }

    @Override
    public void resume() {
        connection.resume(SystemChannels.BULK);
    }
}
