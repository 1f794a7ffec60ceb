package io.tickwire.internal.send;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * Holds a connection's messages until the next flush. A block is stamped with the flushes so far, of its connection and
 * of that one's room, and is held while the stamp is current. So a flush touches no message, and neither does a move.
 */
public final class FlushHold {
    /** The stamp of a message that waits for no flush. */
    static final long NONE = -1;

    private static final AtomicIntegerFieldUpdater<FlushHold> OWN =
            AtomicIntegerFieldUpdater.newUpdater(FlushHold.class, "ownFlushes");

    final SendLine line;

    private volatile AtomicInteger roomFlushes;
    private volatile int ownFlushes;
    private volatile boolean holding;

    FlushHold(SendLine line, AtomicInteger roomFlushes, boolean holding) {
        this.line = line;
        this.roomFlushes = roomFlushes;
        this.holding = holding;
    }

    long stamp() {
        return holding ? Integer.toUnsignedLong(roomFlushes.get()) << 31 | (ownFlushes & Integer.MAX_VALUE) : NONE;
    }

    /** Releases the messages so far. */
    void flush() {
        if (holding) {
            OWN.incrementAndGet(this);
            line.signal();
        }
    }

    /** Releases the messages so far, and has later ones wait for another room's flush. */
    public void moveTo(AtomicInteger flushes) {
        roomFlushes = flushes;
        flush();
    }

    /** Releases the messages so far, and all later ones at once. */
    public void end() {
        if (holding) {
            holding = false;
            line.signal();
        }
    }
}
