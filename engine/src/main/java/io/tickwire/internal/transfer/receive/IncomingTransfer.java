package io.tickwire.internal.transfer.receive;

import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferHandle;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.internal.transfer.file.SegmentSink;
import io.tickwire.transfer.AbortReason;
import org.jspecify.annotations.Nullable;

/** One transfer at its receiver: offered to the application, given a sink, then ended. */
abstract class IncomingTransfer {
    final TransferContext context;
    final TransferLink link;
    final int id;
    final TransferHandle handle;
    final TypeHistory history;

    /** Null until the application has accepted. */
    @Nullable
    SegmentSink sink;

    IncomingTransfer(TypeHistory history, int id, long size) {
        this.context = history.context;
        this.link = history.link;
        this.history = history;
        this.id = id;
        this.handle = new TransferHandle(context, size, true, link::post);

        context.incomingCount++;
    }

    abstract void place(SegmentFlyweight segment);

    /** Sends what is due, and tells whether the transfer is complete. */
    abstract boolean onTick();

    /** Lets go of the segments that were kept while the offer was open. */
    void release() {}

    final void accept(SegmentSink target) {
        if (handle.isDone()) {
            target.close();
        } else {
            sink = target;
            tick();
        }
    }

    final void onSegment(SegmentFlyweight segment) {
        try {
            place(segment);
        } catch (RuntimeException e) {
            end(context.onFault(e));
        }
    }

    final void tick() {
        if (handle.isDone()) {
            return;
        }
        AbortReason pendingAbort = handle.cancellation();
        if (pendingAbort == null && sink != null) {
            pendingAbort = sink.failure();
        }

        try {
            if (pendingAbort != null || onTick()) {
                end(pendingAbort);
            }
        } catch (RuntimeException e) {
            end(context.onFault(e));
        }
    }

    /** Ends the transfer, aborted for a reason or completed for none, and tells the sender once. */
    final void end(@Nullable AbortReason reason) {
        if (handle.isDone()) {
            return;
        }
        boolean stored = sink != null && sink.close();
        AbortReason ending = stored ? null : reason;
        context.incomingCount--;
        release();
        history.end(id, ending);
        handle.end(ending);
    }
}
