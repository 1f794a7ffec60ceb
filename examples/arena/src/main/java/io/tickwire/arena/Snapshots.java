package io.tickwire.arena;

import io.tickwire.Message;
import java.nio.ByteOrder;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The world at each of the last ticks, and the delta coding between two of them. A world is the cell of each seat.
 *
 * <pre>
 * 0            4                     8   byte offset, little-endian
 * | tick (i32) | baseline tick (i32) | seat (u8), cell (i32) for each seat that differs from the baseline |
 * </pre>
 */
public final class Snapshots {
    /** The cell of a seat without a player. */
    static final int EMPTY = -1;

    /** The tick before the first, when all seats were empty. Both ends know that world without being told. */
    public static final int NO_TICK = 0;

    private static final int HEADER_BYTES = 8;
    private static final int ENTRY_BYTES = 5;
    private static final int HISTORY = 64;

    static final int MAX_BYTES = HEADER_BYTES + Arena.MAX_PLAYERS * ENTRY_BYTES;

    private final int[] emptyWorld =
            IntStream.generate(() -> EMPTY).limit(Arena.MAX_PLAYERS).toArray();
    private final int[][] worlds = new int[HISTORY][Arena.MAX_PLAYERS];

    /** Returns the world at a recent tick, to read or to fill in. */
    int[] at(int tick) {
        return tick == NO_TICK ? emptyWorld : worlds[Math.floorMod(tick, HISTORY)];
    }

    /** Writes a tick as changes from one that the reader is known to have, and returns the length. */
    int encode(int tick, int confirmedTick, MutableDirectBuffer out) {
        int baseline = tick - confirmedTick < HISTORY ? confirmedTick : NO_TICK;
        out.putInt(0, tick, ByteOrder.LITTLE_ENDIAN);
        out.putInt(Integer.BYTES, baseline, ByteOrder.LITTLE_ENDIAN);
        int length = HEADER_BYTES;
        for (int seat = 0; seat < Arena.MAX_PLAYERS; seat++) {
            if (at(tick)[seat] != at(baseline)[seat]) {
                out.putByte(length, (byte) seat);
                out.putInt(length + 1, at(tick)[seat], ByteOrder.LITTLE_ENDIAN);
                length += ENTRY_BYTES;
            }
        }
        return length;
    }

    /** Adds the world in a snapshot to the history, and returns its tick. */
    public int decode(Message snapshot) {
        DirectBuffer in = snapshot.buffer();
        int start = snapshot.offset();
        int tick = in.getInt(start, ByteOrder.LITTLE_ENDIAN);
        int baseline = in.getInt(start + Integer.BYTES, ByteOrder.LITTLE_ENDIAN);
        System.arraycopy(at(baseline), 0, at(tick), 0, Arena.MAX_PLAYERS);
        for (int entry = start + HEADER_BYTES; entry < start + snapshot.length(); entry += ENTRY_BYTES) {
            at(tick)[in.getByte(entry)] = in.getInt(entry + 1, ByteOrder.LITTLE_ENDIAN);
        }
        return tick;
    }
}
