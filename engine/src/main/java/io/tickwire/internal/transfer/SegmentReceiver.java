package io.tickwire.internal.transfer;

import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.support.Time;
import java.util.BitSet;

/** Places the segments of one payload, or of one part of a file, and acknowledges them. */
final class SegmentReceiver {
    /** The longest that an acknowledgement waits for more segments to tell of. */
    static final long ACK_DELAY_NS = 5 * Time.MILLISECOND_NS;

    private static final int MAX_SEGMENTS_PER_ACK = 64;

    private final Context context;
    private final Link link;
    private final Sink sink;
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

    /** Takes its shape from {@code first}, which it does not place. */
    SegmentReceiver(Context context, Link link, Sink sink, long position, SegmentFlyweight first) {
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

    /** Returns how many unacknowledged bytes a sender may have on their way to a sink. */
    static int creditBytes(Context context, Link link, Sink sink, int segmentBytes) {
        long linkBytes = (long) link.windowPackets() * segmentBytes;
        return (int) Math.min(Math.min(context.windowBytes, linkBytes), sink.roomBytes(segmentBytes, context.nowNs));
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
            context.malformed.incrementAndGet();
            return;
        }
        int number = segment.number();
        int length = segment.length();
        long at = position + (long) number * segmentBytes;
        if (arrived.get(number)) {
            context.segmentsDuplicate.incrementAndGet();
        } else if (sink.write(at, segment.buffer(), SegmentFlyweight.BYTES_OFFSET, length, context.nowNs)) {
            context.segmentsReceived.incrementAndGet();
            arrived.set(number);
            arrivedCount++;
            arrivedBytes += length;
            firstMissing = arrived.nextClearBit(firstMissing);
        } else {
            context.segmentsDropped.incrementAndGet();
        }
        untoldCount++;
        // A sender must hear before its credit runs out. That also answers the first segment at once.
        boolean urgent = untoldCount >= MAX_SEGMENTS_PER_ACK || untoldCount * segmentBytes >= toldCreditBytes / 4;
        ackDueNs = Math.min(ackDueNs, context.nowNs + (urgent ? 0 : ACK_DELAY_NS));
    }

    /** Acknowledges if that is due, or if the sink has made much more room than the sender knows of. */
    void tick() {
        int creditBytes = creditBytes(context, link, sink, segmentBytes);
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
