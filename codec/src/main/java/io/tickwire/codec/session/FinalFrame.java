package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * How the sender's data ended. It rides with a close that says "gone", so that the peer can tell a whole stream from
 * one whose tail was cut off.
 *
 * <pre>
 * 0      1            2                  5
 * | 0x0B | flags (u8) | next block (u24) |
 * </pre>
 */
public final class FinalFrame {
    /** The same player has joined again, and this connection has had to go. */
    public static final int REPLACED = 4;

    public static final int BYTES = 5;
    /** Reliable messages were queued and never sent. */
    public static final int UNSENT = 1;
    /** The sender's handler or engine failed, so messages that it acknowledged may not have been applied. */
    public static final int FAILED = 2;

    private FinalFrame() {}

    public static int write(MutableDirectBuffer buffer, int offset, int flags, long nextBlock) {
        Numbers.put8(buffer, offset, Frames.FINAL);
        Numbers.put8(buffer, offset + 1, flags);
        Numbers.put24(buffer, offset + 2, nextBlock);
        return offset + BYTES;
    }

    public static int flags(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset + 1);
    }

    /** Returns the sequence after the last block that was sent. */
    public static long nextBlock(DirectBuffer buffer, int offset, long expected) {
        return Numbers.wide24(buffer, offset + 2, expected);
    }
}
