package io.tickwire.internal.transfer.common;

/** How many unacknowledged bytes the receiver last said it can take. The parts of a file share one. */
public final class ReceiverCredit {
    /** What may be sent before the first answer, and so the most that is wasted on a refused offer. */
    public static final int INITIAL_BYTES = 1 << 16;

    public int bytes = INITIAL_BYTES;
}
