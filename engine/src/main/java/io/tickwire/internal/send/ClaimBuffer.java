package io.tickwire.internal.send;

import static java.util.Objects.requireNonNull;

import io.tickwire.Claim;
import io.tickwire.Connection;
import io.tickwire.SendResult;
import io.tickwire.internal.memory.MessageSink;
import io.tickwire.internal.support.Require;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A message that the application is writing. The bytes are the claim's own, so one that is never finished holds up
 * nothing and leaks nothing. They are all zero between uses.
 */
public final class ClaimBuffer implements Claim {
    private static final int USUAL_BYTES = 1472;

    private enum State {
        FREE,
        OPEN,
        /** One thread is opening or finishing it. */
        BUSY
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.FREE);
    private final UnsafeBuffer view = new UnsafeBuffer(0, 0);
    private byte[] bytes = new byte[USUAL_BYTES];
    private @Nullable Thread claimant;
    private @Nullable SendAdmission sends;
    private @Nullable MessageSink events;
    private int channel;
    private int claimedBytes;
    private long deadlineNs;

    /** Asks for admission, and is open if that answers {@link SendResult#QUEUED}. */
    public SendResult open(SendAdmission target, MessageSink targetEvents, int channelIndex, int length) {
        if (!state.compareAndSet(State.FREE, State.BUSY)) {
            throw new IllegalStateException(
                    "this claim is still open: commit or abort it first, and give each thread a claim of its own");
        }
        SendResult result = SendResult.CLOSED;
        try {

            result = target.admitClaim(channelIndex, length);
            if (result == SendResult.QUEUED) {
                bytes = length > bytes.length ? new byte[length] : bytes;
                claimant = Thread.currentThread();
                sends = target;
                channel = channelIndex;
                claimedBytes = length;
                deadlineNs = target.claimDeadlineNs(channelIndex);
                events = targetEvents;
                view.wrap(bytes, 0, length);
            }
            return result;
        } finally {
            state.lazySet(result == SendResult.QUEUED ? State.OPEN : State.FREE);
        }
    }

    @Override
    public MutableDirectBuffer buffer() {
        if (state.get() != State.OPEN) {
            throw notOpen();
        }
        return view;
    }

    @Override
    public void commit(int length) {
        commit(length, Connection.NO_RECEIPT);
    }

    @Override
    public void commit(int length, long tag) {
        SendAdmission target = finish();
        try {
            if (length < 0 || length > claimedBytes) {
                target.claims.abort();
                Require.between("length", length, 0, claimedBytes);
            }
            target.commitClaim(channel, bytes, length, tag, deadlineNs, requireNonNull(events));
        } finally {
            free();
        }
    }

    @Override
    public void abort() {
        finish().claims.abort();
        free();
    }

    /** Leaves alone a claim that another thread has opened since this one's commit. */
    @Override
    public void close() {
        if (state.get() == State.OPEN && Thread.currentThread().equals(claimant)) {
            abort();
        }
    }

    private SendAdmission finish() {
        if (!state.compareAndSet(State.OPEN, State.BUSY)) {
            throw notOpen();
        }
        return requireNonNull(sends);
    }

    private void free() {
        Arrays.fill(bytes, 0, claimedBytes, (byte) 0);
        view.wrap(0, 0); // A buffer kept past its time now fails its bounds check.
        sends = null;
        events = null;
        claimant = null;
        state.lazySet(State.FREE);
    }

    private static IllegalStateException notOpen() {
        return new IllegalStateException("this claim holds no space: Connection.claim must answer QUEUED first");
    }
}
