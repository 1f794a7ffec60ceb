package io.tickwire.perf.rig;

import io.tickwire.perf.peer.Link;
import java.io.IOException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Numbers the messages of one connection, and checks those that arrive.
 *
 * <pre>
 * 0              8             16            length - 8
 * | number (i64) | dueNs (i64) | filler ... | ~number (i64) |   native byte order
 * </pre>
 */
final class Ledger {
    private static final int DUE_OFFSET = 8;

    private final boolean reliable;
    private long sent;
    private long expected;

    Ledger(boolean reliable) {
        this.reliable = reliable;
    }

    /** Offers the next message, which fills {@code scratch}. */
    boolean offer(Link link, UnsafeBuffer scratch, long dueNs) throws IOException {
        scratch.putLong(0, sent);
        scratch.putLong(DUE_OFFSET, dueNs);
        scratch.putLong(scratch.capacity() - Long.BYTES, ~sent);
        if (!link.offer(scratch, 0, scratch.capacity())) {
            return false;
        }
        sent++;
        return true;
    }

    /** Tells whether a message is whole and the next in order. An unreliable peer may skip numbers. */
    boolean accept(DirectBuffer buffer, int offset, int length) {
        long number = buffer.getLong(offset);
        boolean inOrder = reliable ? number == expected : number >= expected;
        expected = number + 1;
        return inOrder && buffer.getLong(offset + length - Long.BYTES) == ~number;
    }

    static long dueNs(DirectBuffer buffer, int offset) {
        return buffer.getLong(offset + DUE_OFFSET);
    }
}
