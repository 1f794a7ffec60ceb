package io.tickwire.transfer;

import org.jspecify.annotations.Nullable;

/** One end of a transfer. Any thread may call any method. */
public interface Transfer {
    /** Returns the size of the payload or file. */
    long size();

    /** Returns how many bytes the receiver is known to have, skipped ones included. It never falls. */
    long transferredBytes();

    /** Returns how many bytes of a file the receiver had before this transfer, so that they were not sent. */
    long skippedBytes();

    /** Tells whether the transfer has ended and has let go of its buffer. The final callback follows. */
    boolean isDone();

    /** Returns why the transfer was aborted, or null if it is running or completed. */
    @Nullable
    AbortReason abortReason();

    /**
     * Asks to end the transfer. The peer sees {@code reason}, cut to 255 bytes of UTF-8. So that both ends agree, a
     * sender's transfer ends when the peer confirms, and completes after all if the peer had every byte by then.
     */
    void abort(String reason);
}
