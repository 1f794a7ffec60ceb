package io.tickwire.internal.transfer.receive;

import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.internal.transfer.file.SegmentSink;
import java.util.BitSet;

/** Places the segments of one payload, or of one part of a file, and acknowledges them. */
public final class SegmentReceiver {
    /** The longest that an acknowledgement is delayed so that it can cover more segments. */
    public static final long ACK_DELAY_NS = 5 * Time.MILLISECOND_NS;

    private static final int MAX_SEGMENTS_PER_ACK = 64;

    private final TransferContext context;
    private final TransferLink link;
    private final SegmentSink sink;
    private final long position;
    private final int type;
    private final int id;
    private final int totalBytes;
    private final int segmentBytes;
    private final int segmentCount;
    private final BitSet arrived = new BitSet();

    private int arrivedCount;
    private int firstMissing;
    private long arrivedBytes;
    private int untoldCount;
    private long ackDueNs = Time.NEVER;
    private int toldCreditBytes;

    /** Reads the sizes from {@code first}, which must still be passed to {@link #onSegment}. */
    SegmentReceiver(
            TransferContext context, TransferLink link, SegmentSink sink, long position, SegmentFlyweight first) {
        this.context = context;
        this.link = link;
        this.sink = sink;
        this.position = position;
        type = first.type();
        id = first.id();
        totalBytes = first.totalBytes();
        segmentBytes = first.segmentBytes();
        segmentCount = (int) SegmentFlyweight.count(totalBytes, segmentBytes);
    }

    boolean isWhole() {
        return arrivedCount == segmentCount;
    }

    long arrivedBytes() {
        return arrivedBytes;
    }

    /** Returns the position in the sink below which nothing of this transfer is missing. */
    long wholeUpTo() {
        return position + Math.min(totalBytes, (long) firstMissing * segmentBytes);
    }

    void onSegment(SegmentFlyweight segment) {
        if (segment.totalBytes() != totalBytes || segment.segmentBytes() != segmentBytes) {
            context.counters.increment(Count.TRANSFER_PACKETS_MALFORMED);
            return;
        }
        int number = segment.number();
        int length = segment.length();
        long at = position + (long) number * segmentBytes;
        if (arrived.get(number)) {
            context.counters.increment(Count.TRANSFER_SEGMENTS_DUPLICATE);
        } else if (sink.write(at, segment.buffer(), SegmentFlyweight.BYTES_OFFSET, length, context.nowNs)) {
            context.counters.increment(Count.TRANSFER_SEGMENTS_RECEIVED);
            arrived.set(number);
            arrivedCount++;
            arrivedBytes += length;
            firstMissing = arrived.nextClearBit(firstMissing);
        } else {
            context.counters.increment(Count.TRANSFER_SEGMENTS_DROPPED);
        }
        untoldCount++;
        // Acknowledge before the sender runs out of credit. None is granted at first, so the first goes at once.
        boolean urgent = untoldCount >= MAX_SEGMENTS_PER_ACK || untoldCount * segmentBytes >= toldCreditBytes / 4;
        ackDueNs = Math.min(ackDueNs, context.nowNs + (urgent ? 0 : ACK_DELAY_NS));
    }

    /** Acknowledges if that is due, or if the sink has made much more room than the sender knows of. */
    void tick() {
        long windowBytes = Math.min(context.windowBytes, (long) link.windowPackets() * segmentBytes);
        int creditBytes = (int) Math.min(windowBytes, sink.roomBytes(segmentBytes, context.nowNs));
        if (!context.isDue(ackDueNs) && (creditBytes - segmentBytes) / 2 <= toldCreditBytes) {
            return;
        }
        if (context.packets.acknowledge(link, type, id, arrived, creditBytes)) {
            toldCreditBytes = creditBytes;
            untoldCount = 0;
            ackDueNs = Time.NEVER;
        } else {
            context.tickBy(context.nowNs + ACK_DELAY_NS);
        }
    }
}
