package io.tickwire.internal.send;

import io.tickwire.internal.support.Time;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts a connection's unfinished claims. Each may still become a message that is owed a receipt, so the close event
 * waits for them, but only for a moment: a claim that the game has forgotten must not keep its connection for ever.
 */
final class OpenClaims {
    private static final long GRACE_NS = Time.SECOND_NS;
    // One word, so that a commit and the end of the connection agree on which came first.
    private static final long OPEN = 1;
    private static final long COMMITTING = 1L << 32;
    private static final long ENDED = 1L << 61;
    private static final long ABANDONED = 1L << 62;

    private final AtomicLong state = new AtomicLong();
    private long endedNs;

    void open() {
        state.addAndGet(OPEN);
    }

    void abort() {
        state.addAndGet(-OPEN);
    }

    /** Tells whether the connection can still send. Unless this throws, {@link #endCommit} must follow. */
    boolean beginCommit() {
        long before = state.getAndAdd(COMMITTING - OPEN);
        if ((before & ABANDONED) != 0) {
            endCommit();
            throw new IllegalStateException("nothing was sent: the connection ended while this claim was left open");
        }
        return (before & ENDED) == 0;
    }

    void endCommit() {
        state.addAndGet(-COMMITTING);
    }

    boolean isEmpty() {
        return (state.get() & (ENDED - 1)) == 0;
    }

    boolean isCommitting() {
        return (state.get() & (ENDED - COMMITTING)) != 0;
    }

    /** Has later commits fail their messages themselves. */
    void onEnded(long nowNs) {
        endedNs = nowNs;
        state.getAndUpdate(word -> word | ENDED);
    }

    /** Gives up on claims that outlasted the grace, and returns their number. It is 0 while they still have time. */
    int abandonOverdue(long nowNs) {
        long word = state.get();
        boolean overdue = (word & ~(COMMITTING - 1)) == ENDED && nowNs - endedNs >= GRACE_NS;
        return overdue && state.compareAndSet(word, word | ABANDONED) ? (int) word : 0;
    }

    /** Tells whether no claim can yield a receipt any more. */
    boolean isSettled() {
        return isEmpty() || (state.get() & ABANDONED) != 0;
    }
}
