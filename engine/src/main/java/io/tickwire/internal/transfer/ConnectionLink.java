package io.tickwire.internal.transfer;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.SendResult;
import io.tickwire.internal.service.Callback;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.service.SystemChannels;
import io.tickwire.internal.service.SystemConnection;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.ReceiverCredit;
import io.tickwire.internal.transfer.common.TransferLink;
import org.agrona.DirectBuffer;

/** Carries a peer's packets on the system channels of its connection. */
final class ConnectionLink implements TransferLink {
    private static final long MIN_QUEUE_BYTES = ReceiverCredit.INITIAL_BYTES;
    private static final long MAX_QUEUE_BYTES = 1 << 30;
    private static final long MAX_QUEUE_AGE_NS = 100 * Time.MILLISECOND_NS;

    private final SystemConnection connection;
    private final int windowPackets;

    private boolean used;
    private long queueLimitBytes = MIN_QUEUE_BYTES;
    private boolean limitReached;

    ConnectionLink(Connection connection, int windowPackets) {
        this.connection = (SystemConnection) connection;
        this.windowPackets = windowPackets;
    }

    @Override
    public boolean send(TrafficClass trafficClass, DirectBuffer packet, int length) {
        Channel channel = switch (trafficClass) {
            case BULK -> SystemChannels.BULK;
            case URGENT -> SystemChannels.CONTROL;
            case RELIABLE -> SystemChannels.MANIFEST;
        };
        // A peer's limit on messages may be too low even for the abort that would report that limit.
        boolean queued = length <= maxPacketBytes() && connection.send(channel, packet, 0, length) == SendResult.QUEUED;
        used |= queued;
        return queued;
    }

    @Override
    public int maxPacketBytes() {
        return connection.maxClaimBytes();
    }

    @Override
    public int bestPacketBytes() {
        return connection.maxUnfragmentedBytes();
    }

    @Override
    public long queuedBytes() {
        return connection.stats().queuedBytes(SystemChannels.BULK);
    }

    @Override
    public void post(Callback callback) {
        ServiceContext.of(connection.endpoint()).onPoller(connection, callback);
    }

    @Override
    public long rttNs() {
        return connection.stats().rttNs();
    }

    @Override
    public boolean isOpen() {
        return connection.isOpenToSystem();
    }

    @Override
    public boolean isUnused() {
        return !used;
    }

    @Override
    public boolean isShut() {
        return connection.isShutToSystem();
    }

    @Override
    public void onIdle() {
        connection.onSystemIdle();
    }

    /**
     * Keeps the queue short on a slow path, where a hundred full ones would only take memory, and lets it grow whenever
     * it runs dry. The connection's estimate of bandwidth cannot size it: a queue that runs dry keeps that estimate
     * low.
     */
    @Override
    public long roomBytes() {
        long queuedBytes = queuedBytes();
        if (queuedBytes == 0 && limitReached) {
            queueLimitBytes = Math.min(MAX_QUEUE_BYTES, 2 * queueLimitBytes);
            limitReached = false;
        } else if (queueLimitBytes > MIN_QUEUE_BYTES
                && connection.stats().queueAgeNs(SystemChannels.BULK) > MAX_QUEUE_AGE_NS) {
            queueLimitBytes /= 2;
        }
        limitReached |= queuedBytes >= queueLimitBytes;
        return queueLimitBytes - queuedBytes;
    }

    @Override
    public int windowPackets() {
        return windowPackets;
    }

    @Override
    public boolean isReliable() {
        return true;
    }
}
