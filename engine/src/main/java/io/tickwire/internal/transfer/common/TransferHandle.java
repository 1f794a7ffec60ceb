package io.tickwire.internal.transfer.common;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.service.Callback;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The application's view of one end of a transfer, and the one place where its callbacks are posted. */
public final class TransferHandle implements Transfer {
    private static final long PROGRESS_INTERVAL_NS = 20 * Time.MILLISECOND_NS;

    private final TransferContext context;
    private final long size;
    private final boolean incoming;
    private final AtomicReference<@Nullable AbortReason> cancellation = new AtomicReference<>();
    private final AtomicLong transferredBytes = new AtomicLong();
    private final Consumer<Callback> callbacks;
    private final Callback progressCallback = new Callback(this::tellProgress);
    private final Callback endingCallback = new Callback(this::tellEnding);
    private volatile @Nullable TransferListener listener;
    private volatile boolean progressPosted;
    private volatile long skippedBytes;
    private volatile @Nullable AbortReason reason;
    private volatile boolean done;
    private long nextProgressNs;
    private boolean completionHeld;

    public TransferHandle(TransferContext context, long size, boolean incoming, Consumer<Callback> callbacks) {
        this.incoming = incoming;
        this.callbacks = callbacks;
        this.context = context;
        this.size = size;
    }

    /** A receiver sets this inside the offer's callback. Callbacks run in order, so it misses none. */
    public TransferHandle listen(TransferListener listener) {
        this.listener = requireNonNull(listener, "listener");
        return this;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public long transferredBytes() {
        return transferredBytes.get();
    }

    @Override
    public long skippedBytes() {
        return skippedBytes;
    }

    @Override
    public boolean isDone() {
        return done;
    }

    @Override
    public @Nullable AbortReason abortReason() {
        return reason;
    }

    @Override
    public void abort(String reason) {
        cancel(TransferContext.local(AbortReason.Cause.CANCELLED, requireNonNull(reason, "reason")));
    }

    /** Has the next tick abort the transfer. The first reason stands. */
    void cancel(AbortReason reason) {
        cancellation.compareAndSet(null, reason);
        context.cancelled.set(true);
        context.commands.wake();
    }

    /** Returns the abort that the application has asked for, if any. */
    public @Nullable AbortReason cancellation() {
        return cancellation.get();
    }

    /** Warns of a failure that the listener ignores. The reason's text may be the peer's, so it is left out. */
    public void logUnhandled(AbortReason ending) {
        boolean known = switch (ending.cause()) {
            case CANCELLED -> !ending.byPeer();
            case SUPERSEDED -> incoming || !ending.byPeer(); // This end sent, or was offered, the one that took over.
            case DISCONNECTED -> true;
            default -> false;
        };
        if (!known) {
            context.log.warn("a transfer whose listener has no onAborted ended with " + ending.cause(), null);
        }
    }

    public void skip(long bytes) {
        skippedBytes = bytes;
        progress(bytes);
    }

    public void progress(long bytes) {
        if (bytes <= transferredBytes.get()) {
            return;
        }
        transferredBytes.lazySet(bytes);
        if (context.nowNs >= nextProgressNs && !progressPosted) {
            nextProgressNs = context.nowNs + PROGRESS_INTERVAL_NS;
            progressPosted = true;
            callbacks.accept(progressCallback);
        }
    }

    /** Ends the transfer: aborted for a reason, or completed for none. */
    public void end(@Nullable AbortReason ending) {
        assert !done : "a transfer ends once";
        if (ending == null) {
            transferredBytes.set(size);
        }
        reason = ending;
        done = true;
        context.counters.increment(ending == null ? Count.TRANSFERS_COMPLETED : Count.TRANSFERS_ABORTED);
        if (ending != null || !completionHeld) {
            callbacks.accept(endingCallback);
        }
    }

    /** Keeps {@code onCompleted} back, so that it cannot overtake the ending of an earlier file. */
    public void holdCompletion() {
        completionHeld = true;
    }

    public void releaseCompletion() {
        if (completionHeld && done && reason == null) {
            callbacks.accept(endingCallback);
        }
        completionHeld = false;
    }

    private void tellProgress() {
        progressPosted = false;
        TransferListener target = listener;
        if (target != null) {
            try {
                target.onProgress(this);
            } catch (RuntimeException | Error e) {
                cancel(TransferContext.local(AbortReason.Cause.CALLBACK_FAILED, "onProgress threw"));
                throw e;
            }
        }
    }

    private void tellEnding() {
        TransferListener target = listener;
        AbortReason ending = reason;
        if (target == null) {
            return;
        }
        if (ending == null) {
            target.onCompleted(this);
        } else {
            target.onAborted(this, ending);
        }
    }
}
