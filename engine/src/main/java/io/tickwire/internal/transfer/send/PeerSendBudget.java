package io.tickwire.internal.transfer.send;

import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.BandwidthCap;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferLink;

/** How much the transfers to one peer may send together: within a turn, the link's queue, the caps and the credit. */
public final class PeerSendBudget {

    private static final long RETRY_NS = 2 * Time.MILLISECOND_NS;

    final TransferContext context;
    final TransferLink link;
    final LossTimeouts lossTimeouts;

    /** The unacknowledged bytes of all transfers, which each compares with its credit. */
    long flightBytes;

    /** When the receiver last answered any of the transfers. */
    public long heardNs;

    private final BandwidthCap bandwidthCap;
    private long turnBytes;
    private boolean turnOver;
    private long sentBytes;
    private long drainedBytes;

    PeerSendBudget(TransferContext context, TransferLink link) {
        this.context = context;
        this.link = link;
        this.lossTimeouts = new LossTimeouts(context.minResendNs, link);
        this.bandwidthCap = new BandwidthCap(context, context.peerBytesPerSecond);
    }

    /** Returns the segment size for a transfer: one datagram's worth, unless that would make too many segments. */
    int segmentBytes(int totalBytes) {
        int bestBytes = Math.min(maxSegmentBytes(), link.bestPacketBytes() - SegmentFlyweight.BYTES_OFFSET);
        return (long) bestBytes * SegmentFlyweight.MAX_SEGMENTS >= totalBytes ? bestBytes : maxSegmentBytes();
    }

    int maxSegmentBytes() {
        return Math.min(context.maxSegmentBytes, link.maxPacketBytes() - SegmentFlyweight.BYTES_OFFSET);
    }

    void beginTurn(long maxBytes) {
        turnBytes = Math.min(maxBytes, link.roomBytes());
        turnOver = false;
    }

    /** Tells whether a segment has found no room in this turn, so that other transfers need not try. */
    boolean isTurnOver() {
        return turnOver;
    }

    /** Tells whether a segment may go now, and otherwise asks for another tick. */
    boolean hasRoom() {
        if (turnBytes <= 0) {
            checkBackSoon();
        }
        turnOver = turnBytes <= 0 || !context.bandwidthCap.isOpen() || !bandwidthCap.isOpen();
        return !turnOver;
    }

    /** Sends the segment that was written last, and tells whether the link took it. */
    boolean sendSegment(int length) {
        if (!link.send(TransferLink.TrafficClass.BULK, context.packets.segment.buffer(), length)) {
            turnBytes = 0;
            checkBackSoon();
            return false;
        }
        turnBytes -= length;
        sentBytes += length;
        bandwidthCap.spend(length);
        context.bandwidthCap.spend(length);
        context.counters.increment(Count.TRANSFER_SEGMENTS_SENT);
        return true;
    }

    /** Returns a mark for {@link #hasLeft} that lies just after the last segment sent. */
    long mark() {
        return sentBytes;
    }

    /** Tells whether everything before a mark has left the link's queue, and otherwise asks for another tick. */
    boolean hasLeft(long mark) {
        if (drainedBytes < mark) {
            drainedBytes = Math.max(drainedBytes, sentBytes - link.queuedBytes());
        }
        if (drainedBytes < mark) {
            checkBackSoon();
            return false;
        }
        return true;
    }

    void checkBackSoon() {
        context.tickBy(context.nowNs + RETRY_NS);
    }
}
