package io.tickwire.internal.transfer.receive;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.service.Callback;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.Offer;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import org.jspecify.annotations.Nullable;

/** Shows an offer on the application's thread, and carries the answer back to the protocol's. */
abstract class PendingOffer<P> implements Offer<P> {
    final IncomingTransfer transfer;

    private final P peer;
    private @Nullable Runnable answer;
    private boolean open;

    PendingOffer(P peer, IncomingTransfer transfer) {
        this.peer = peer;
        this.transfer = transfer;
    }

    @Override
    public final P peer() {
        return peer;
    }

    @Override
    public final long size() {
        return transfer.handle.size();
    }

    @Override
    public final void refuse(String reason) {
        requireNonNull(reason, "reason");
        answer(() -> transfer.end(TransferContext.local(AbortReason.Cause.REFUSED, reason)));
    }

    /** Counts the offer as open, and returns the callback that shows it to a receiver. */
    final Callback callback(Runnable receiver) {
        transfer.history.openOffers++;
        return new Callback(() -> ask(receiver));
    }

    /** Runs the receiver, unless the transfer has ended meanwhile. No answer refuses, and a throw voids any answer. */
    private void ask(Runnable receiver) {
        open = true;
        try {
            if (!transfer.handle.isDone()) {
                receiver.run();
            }
        } catch (RuntimeException | Error e) {
            open = false;
            answer = () -> transfer.end(
                    TransferContext.local(AbortReason.Cause.CALLBACK_FAILED, "the offer's receiver threw"));
            throw e;
        } finally {
            if (open) {
                refuse("");
            }
            Runnable given = requireNonNull(answer);
            transfer.context.commands.submit(() -> {
                transfer.history.openOffers--;
                given.run();
            });
        }
    }

    /** Accepts with an action that runs on the protocol's thread. */
    final Transfer accept(TransferListener listener, Runnable action) {
        requireNonNull(listener, "listener");
        answer(action);
        return transfer.handle.listen(listener);
    }

    final void answer(Runnable action) {
        if (!open) {
            throw new IllegalStateException("an offer takes one answer, before its receiver returns");
        }
        open = false;
        answer = action;
    }
}
