package io.tickwire.internal.transfer.send;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.multipart.AcknowledgementFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.transfer.common.ReceiverCredit;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferHandle;
import io.tickwire.internal.transfer.file.SegmentSource;
import io.tickwire.transfer.AbortReason;
import org.jspecify.annotations.Nullable;

/** A payload that is sent as one run of segments. */
public final class OutgoingPayload extends OutgoingTransfer {
    private @Nullable SegmentSender sender;

    public OutgoingPayload(PeerSendBudget budget, int type, SegmentSource source, TransferHandle handle) {
        super(budget, type, source, handle);
    }

    @Override
    int onStart() {
        long maxBytes = (long) SegmentFlyweight.MAX_SEGMENTS * budget.maxSegmentBytes();
        if (handle.size() > maxBytes) {
            String text =
                    handle.size() + " bytes is above the " + maxBytes + " that a payload holds; send it as a file";
            abort(TransferContext.local(AbortReason.Cause.TOO_LARGE, text));
            return 0;
        }
        var slice = new SegmentSender.Slice(source, 0, (int) handle.size());
        sender = new SegmentSender(budget, type, id, slice, new ReceiverCredit());
        return 1;
    }

    @Override
    @Nullable
    AbortReason onTick() {
        return requireNonNull(sender).tick();
    }

    @Override
    int onTurn() {
        return requireNonNull(sender).send();
    }

    @Override
    public void onAcknowledgement(AcknowledgementFlyweight packet) {
        if (sender != null && packet.id() == id) {
            sender.onAcknowledgement(packet);
            handle.progress(sender.acknowledgedBytes());
        }
    }

    @Override
    void onStop() {
        if (sender != null) {
            sender.close();
            sender = null;
        }
    }
}
