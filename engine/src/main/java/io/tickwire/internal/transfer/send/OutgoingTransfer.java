package io.tickwire.internal.transfer.send;

import io.tickwire.codec.multipart.AbortFlyweight;
import io.tickwire.codec.multipart.AcknowledgementFlyweight;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferHandle;
import io.tickwire.internal.transfer.common.TransferPacketWriter;
import io.tickwire.internal.transfer.file.SegmentSource;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.PacketSender;
import org.jspecify.annotations.Nullable;

/** One transfer at its sender: started, perhaps aborting until the receiver confirms, then ended. */
public abstract class OutgoingTransfer {
    public final PeerSendBudget budget;
    final TransferContext context;
    final int type;
    final SegmentSource source;
    final TransferHandle handle;

    public int id;
    int idCount;

    private boolean started;
    private @Nullable AbortReason aborting;
    private long abortingSinceNs;
    private long abortSentNs;

    OutgoingTransfer(PeerSendBudget budget, int type, SegmentSource source, TransferHandle handle) {
        this.budget = budget;
        this.context = budget.context;
        this.type = type;
        this.source = source;
        this.handle = handle;
    }

    /** Begins to send, and returns the number of ids taken from {@link #id} on. */
    abstract int onStart();

    /** Checks the timers, and returns a reason if the receiver has been silent for too long. */
    abstract @Nullable AbortReason onTick();

    /** Sends segments and returns their number. */
    abstract int onTurn();

    /** Takes an acknowledgement, whose id is still to be checked. */
    public abstract void onAcknowledgement(AcknowledgementFlyweight packet);

    /** Stops sending segments. */
    abstract void onStop();

    /** Starts the transfer, and returns the number of ids that it takes. */
    final int start(int firstId) {
        id = firstId;
        int packetBytes = budget.link.maxPacketBytes();
        if (packetBytes < PacketSender.MIN_PACKET_BYTES) {
            String text = "maxMessageBytes=" + packetBytes + " must be at least " + PacketSender.MIN_PACKET_BYTES
                    + " at both ends";
            abort(TransferContext.local(AbortReason.Cause.UNSUPPORTED, text));
        } else {
            try {
                idCount = onStart();
                started = true;
            } catch (RuntimeException e) {
                onFault(e);
            }
        }
        tick();
        context.tickBy(context.nowNs);
        return idCount;
    }

    /** Sends segments if the transfer is running, and returns their number. */
    final int takeTurn() {
        try {
            return isRunning() ? onTurn() : 0;
        } catch (RuntimeException e) {
            onFault(e);
            return 0;
        }
    }

    /** Aborts after an unexpected failure, which would otherwise come again in every tick and stop all transfers. */
    public final void onFault(RuntimeException error) {
        abort(context.onFault(error));
        context.tickBy(context.nowNs);
    }

    final boolean isRunning() {
        return started && aborting == null && !handle.isDone();
    }

    final void tick() {
        if (handle.isDone()) {
            return;
        }
        AbortReason pendingAbort = aborting == null ? pendingAbort() : null;
        if (pendingAbort != null) {
            abort(pendingAbort);
        }
        if (isRunning()) {
            try {
                AbortReason silence = onTick();
                if (silence != null) {
                    abandon(silence);
                }
            } catch (RuntimeException e) {
                onFault(e);
            }
        } else if (aborting != null && !handle.isDone()) {
            repeatAbort(aborting);
        }
    }

    /** Ends the transfer once the receiver has confirmed, or at once if it was never told of it. */
    final void abort(AbortReason reason) {
        if (isRunning()) {
            aborting = reason;
            abortingSinceNs = context.nowNs;
            onStop();
            repeatAbort(reason);
        } else if (!started) {
            end(reason);
        }
    }

    /** Ends the transfer now. It sends one abort, and waits for no confirmation. */
    final void abandon(AbortReason reason) {
        if (isRunning()) {
            context.packets.abort(budget.link, type, id, 0, reason);
        }
        end(aborting == null ? reason : aborting);
    }

    public final void onAbort(AbortFlyweight packet) {
        AbortReason reason = TransferPacketWriter.reasonOf(packet);
        if (!packet.has(AbortFlyweight.CONFIRMATION)) {
            context.packets.abort(budget.link, type, id, AbortFlyweight.CONFIRMATION, reason);
        }
        end(aborting == null ? reason : aborting);
    }

    /** Completes the transfer even if it is aborting, since the receiver has completed its end. */
    public void onFullAcknowledgement(int acknowledgedId) {
        if (acknowledgedId == id) {
            end(null);
        }
    }

    private @Nullable AbortReason pendingAbort() {
        AbortReason cancellation = handle.cancellation();
        return cancellation == null ? source.failure() : cancellation;
    }

    private void repeatAbort(AbortReason reason) {
        if (context.isDue(abortingSinceNs + context.giveUpNs)) {
            end(reason);
        } else if (context.isDue(abortSentNs + budget.lossTimeouts.resendTimeoutNs())) {
            abortSentNs = context.nowNs;
            context.packets.abort(budget.link, type, id, 0, reason);
            context.tickBy(abortSentNs + budget.lossTimeouts.resendTimeoutNs());
        }
    }

    private void end(@Nullable AbortReason reason) {
        if (!handle.isDone()) {
            onStop();
            source.close();
            handle.end(reason);
        }
    }
}
