package io.tickwire.internal.transfer.receive;

import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.service.Callback;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.PartPlan;
import io.tickwire.internal.transfer.common.ReceiverCredit;
import io.tickwire.internal.transfer.file.SegmentSink;
import org.jspecify.annotations.Nullable;

/** A file: its manifest is answered, its parts are placed, and it completes when the sink has stored it. */
final class IncomingFile extends IncomingTransfer {
    /** The parts of the whole file. The file takes all their ids, even if it resumes in the middle. */
    final PartPlan whole;

    /** Shows the file to the application. It is null once posted. */
    @Nullable
    Callback offer;

    private final @Nullable SegmentReceiver[] parts = new SegmentReceiver[PartPlan.OVERLAP];
    private @Nullable PartPlan plan;
    private int oldestPart;
    private long arrivedBytes;
    private long repeatAfterNs;
    private boolean answerOwed;
    private int maxFiles;

    IncomingFile(TypeHistory history, PartPlan whole) {
        super(history, whole.fileId(), whole.size());
        this.whole = whole;
    }

    /**
     * Posts the offer once. If the file has ended, the application sees nothing, but the count of open offers must
     * still fall.
     */
    void postOffer() {
        if (offer != null) {
            link.post(offer);
            offer = null;
        }
    }

    /** Takes a repeat of the manifest. */
    void onManifest(int maxFiles) {
        this.maxFiles = maxFiles;

        answerOwed = true;
    }

    @Override
    void place(SegmentFlyweight segment) {
        int index = plan == null ? -1 : plan.index(segment.id());
        if (plan == null || sink == null || index < 0) {
            context.counters.increment(Count.TRANSFER_SEGMENTS_DROPPED);
            return;
        }
        if (index >= Math.min(plan.count(), oldestPart + parts.length)
                || segment.type() != PartPlan.type(index)
                || segment.totalBytes() != plan.length(index)) {
            context.counters.increment(Count.TRANSFER_PACKETS_MALFORMED);
            return;
        }

        SegmentReceiver part = parts[index % parts.length];
        if (index < oldestPart || (part != null && part.isWhole())) {
            onLateSegment(segment);
            return;
        }
        if (part == null) {
            part = new SegmentReceiver(context, link, sink, plan.position(index), segment);
            parts[index % parts.length] = part;
        }
        arrivedBytes -= part.arrivedBytes();
        part.onSegment(segment);
        arrivedBytes += part.arrivedBytes();
        if (part.isWhole()) {
            context.packets.acknowledgeFully(link, segment.type(), segment.id());
        }
        advance(plan, sink);
    }

    @Override
    boolean onTick() {
        if (sink != null && plan == null) {
            long start = sink.start(context.nowNs);
            if (start != ManifestAnswerFlyweight.UNDECIDED) {
                plan = whole.from(start);
                arrivedBytes = start;
                answerOwed = true;
                handle.skip(start);
                advance(plan, sink);
            }
        }
        if (sink != null && plan != null && sink.isStored()) {
            return true;
        }
        if (answerOwed) {
            answerOwed = false;
            answer();
        }
        for (SegmentReceiver part : parts) {
            if (part != null && !part.isWhole()) {
                part.tick();
            }
        }
        return false;
    }

    private void answer() {
        if (sink == null || plan == null) {
            context.packets.answer(link, id, ManifestAnswerFlyweight.UNDECIDED, maxFiles);
        } else {
            // The size of the segments is not known yet, so the first acknowledgement tells the real credit.
            long creditBytes = Math.min(ReceiverCredit.INITIAL_BYTES, context.windowBytes);
            context.packets.answer(link, id, plan.start(), (int) creditBytes);
        }
    }

    private void onLateSegment(SegmentFlyweight segment) {
        context.counters.increment(Count.TRANSFER_SEGMENTS_DUPLICATE);
        if (context.nowNs >= repeatAfterNs) {
            repeatAfterNs = context.nowNs + Time.MILLISECOND_NS;
            context.packets.acknowledgeFully(link, segment.type(), segment.id());
        }
    }

    private void advance(PartPlan plan, SegmentSink sink) {
        SegmentReceiver oldest;
        while ((oldest = parts[oldestPart % parts.length]) != null && oldest.isWhole()) {
            parts[oldestPart++ % parts.length] = null;
        }
        sink.onWholeUpTo(oldest == null ? plan.position(oldestPart) : oldest.wholeUpTo());
        handle.progress(arrivedBytes);
    }
}
