package io.tickwire.internal.transfer.receive;

import io.tickwire.internal.transfer.file.Download;
import io.tickwire.internal.transfer.file.SegmentSink;
import io.tickwire.transfer.PayloadOffer;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import java.nio.file.Path;
import org.agrona.MutableDirectBuffer;

/** The offer of a payload. */
final class PendingPayloadOffer<P> extends PendingOffer<P> implements PayloadOffer<P> {
    PendingPayloadOffer(P peer, IncomingPayload transfer) {
        super(peer, transfer);
    }

    @Override
    public int type() {
        return transfer.history.type;
    }

    @Override
    public Transfer accept(MutableDirectBuffer target, TransferListener listener) {
        if (target.capacity() < size() && !target.isExpandable()) {
            throw new IllegalArgumentException(
                    "a buffer of " + target.capacity() + " bytes cannot take a payload of " + size());
        }
        return accept(listener, () -> transfer.accept(SegmentSink.of(target)));
    }

    @Override
    public Transfer accept(Path target, TransferListener listener) {
        var wanted = new Download(target, size(), null, true, false);
        return accept(listener, () -> transfer.accept(transfer.context.disk.sink(wanted, transfer.history.share)));
    }
}
