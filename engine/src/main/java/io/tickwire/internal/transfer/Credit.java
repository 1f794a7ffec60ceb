package io.tickwire.internal.transfer;

/** How many unacknowledged bytes the receiver last said it can take. The parts of a file share one. */
final class Credit {
    /** What a sender assumes until the receiver has spoken, and so the most that a refusal wastes. */
    static final int INITIAL_BYTES = 1 << 16;

    int bytes = INITIAL_BYTES;
}
