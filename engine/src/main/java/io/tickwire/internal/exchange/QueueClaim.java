package io.tickwire.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.tickwire.Claim;
import io.tickwire.Connection;
import io.tickwire.internal.support.Require;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A record of an {@link Outbox} that the application is writing. */
public final class QueueClaim implements Claim {
    private final UnsafeBuffer view = new UnsafeBuffer(0, 0);
    private @Nullable Outbox outbox;
    private @Nullable ChannelGate gate;
    private int index;

    void requireUnused() {
        if (outbox != null) {
            throw new IllegalStateException("this claim still holds space: commit or abort it first");
        }
    }

    void hold(Outbox outbox, ChannelGate gate, int index, int length) {
        this.outbox = outbox;
        this.gate = gate;
        this.index = index;
        view.wrap(outbox.buffer(), index + Outbox.HEADER_BYTES, length);
    }

    @Override
    public MutableDirectBuffer buffer() {
        held();
        return view;
    }

    @Override
    public void commit(int length) {
        commit(length, Connection.NO_RECEIPT);
    }

    @Override
    public void commit(int length, long tag) {
        Outbox held = held();
        int claimed = view.capacity();
        if (length < 0 || length > claimed) {
            abort();
            Require.between("length", length, 0, claimed);
        }
        letGo(claimed - length);
        held.commit(index, length, tag);
    }

    @Override
    public void abort() {
        Outbox held = held();
        letGo(view.capacity() + ChannelGate.MESSAGE_OVERHEAD_BYTES);
        held.abort(index);
    }

    @Override
    public void close() {
        if (outbox != null) {
            abort();
        }
    }

    private Outbox held() {
        if (outbox == null) {
            throw new IllegalStateException("this claim holds no space: Connection.claim must answer QUEUED first");
        }
        return outbox;
    }

    private void letGo(int unusedBytes) {
        if (unusedBytes > 0) {
            requireNonNull(gate).leave(unusedBytes);
        }
        outbox = null;
        view.wrap(0, 0); // A buffer kept past its time now fails its bounds check.
    }
}
