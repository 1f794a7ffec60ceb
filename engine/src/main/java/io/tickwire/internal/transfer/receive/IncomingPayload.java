package io.tickwire.internal.transfer.receive;

import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.ReceiverCredit;
import io.tickwire.internal.transfer.file.SegmentSink;
import java.util.ArrayDeque;
import java.util.BitSet;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A payload that arrives as one run of segments. */
final class IncomingPayload extends IncomingTransfer {
    /** An offer that is open for longer than this is acknowledged, which keeps its sender from timing out. */
    private static final long SILENT_NS = 250 * Time.MILLISECOND_NS;

    /** What a kept segment costs beside its bytes. */
    private static final int OVERHEAD_BYTES = 128;

    private static final int MAX_EARLY_BYTES = 2 * ReceiverCredit.INITIAL_BYTES;
    private static final int MAX_ENDPOINT_EARLY_BYTES = 1 << 23;

    private static final BitSet NOTHING = new BitSet();

    private final long silentUntilNs;

    /** Copies of the segments that came before the sink was ready. Leaving them unread would hold up other offers. */
    private final ArrayDeque<SegmentFlyweight> early = new ArrayDeque<>(0);

    private int earlyBytes;
    private @Nullable SegmentReceiver receiver;

    private boolean answerOwed;

    IncomingPayload(TypeHistory history, int id, int size) {
        super(history, id, size);
        silentUntilNs = context.nowNs + SILENT_NS;
    }

    @Override
    void place(SegmentFlyweight segment) {

        if (segment.totalBytes() != handle.size()) {
            context.counters.increment(Count.TRANSFER_PACKETS_MALFORMED);
        } else if (sink == null || sink.start(context.nowNs) == ManifestAnswerFlyweight.UNDECIDED) {
            keep(segment);
        } else if (write(sink, segment)) {
            // Complete now, or an abort or a close right behind the last segment would discard a whole payload.
            tick();
        }
    }

    @Override
    boolean onTick() {
        if (sink != null && !early.isEmpty() && sink.start(context.nowNs) != ManifestAnswerFlyweight.UNDECIDED) {
            for (SegmentFlyweight segment : early) {
                write(sink, segment);
            }
            release();
        }
        if (sink != null && receiver != null) {
            if (receiver.isWhole() && sink.isStored()) {
                return true;
            }
            receiver.tick();
        } else if (answerOwed) {
            answerOwed = !context.packets.acknowledge(link, history.type, id, NOTHING, 0);
        }
        return false;
    }

    @Override
    void release() {
        early.clear();
        context.earlyBytes -= earlyBytes;
        earlyBytes = 0;
    }

    /** Gives a segment to the sink, and tells whether the payload is whole. */
    private boolean write(SegmentSink target, SegmentFlyweight segment) {
        if (receiver == null) {
            receiver = new SegmentReceiver(context, link, target, 0, segment);
        }
        receiver.onSegment(segment);
        handle.progress(receiver.arrivedBytes());
        if (receiver.isWhole()) {
            target.onWholeUpTo(handle.size());
        }
        return receiver.isWhole();
    }

    private void keep(SegmentFlyweight segment) {
        answerOwed = context.nowNs >= silentUntilNs;
        if (earlyBytes >= MAX_EARLY_BYTES || context.earlyBytes >= MAX_ENDPOINT_EARLY_BYTES) {
            context.counters.increment(Count.TRANSFER_SEGMENTS_DROPPED);
            return;
        }
        int length = segment.buffer().capacity();
        var bytes = new UnsafeBuffer(new byte[length]);
        bytes.putBytes(0, segment.buffer(), 0, length);
        var copy = new SegmentFlyweight();
        copy.wrap(bytes, 0, length);
        early.add(copy);
        earlyBytes += length + OVERHEAD_BYTES;
        context.earlyBytes += length + OVERHEAD_BYTES;
    }
}
