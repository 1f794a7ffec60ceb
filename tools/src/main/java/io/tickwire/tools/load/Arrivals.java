package io.tickwire.tools.load;

import java.util.BitSet;

/** Which sequence numbers of one client's flow have come back. Old ones are forgotten, so a long run stays small. */
final class Arrivals {
    private static final int HISTORY = 1 << 16;

    private final boolean reliable;
    private BitSet seen = new BitSet(1 << 12);
    private long base;
    private long highest = -1;

    enum Verdict {
        IN_ORDER,
        OUT_OF_ORDER,
        DUPLICATE,
        /** An unreliable message too old to tell from a duplicate. It stays counted as lost. */
        FORGOTTEN
    }

    Arrivals(boolean reliable) {
        this.reliable = reliable;
    }

    Verdict add(long sequence) {
        if (sequence < base) {
            return reliable ? Verdict.DUPLICATE : Verdict.FORGOTTEN;
        }
        int index = (int) (sequence - base);
        if (seen.get(index)) {
            return Verdict.DUPLICATE;
        }
        seen.set(index);
        if (sequence < highest) {
            return Verdict.OUT_OF_ORDER;
        }
        if (sequence / HISTORY > highest / HISTORY) {
            int forgettable = reliable ? seen.nextClearBit(0) : Math.max(0, index - HISTORY);
            seen = seen.get(forgettable, index + 1);
            base += forgettable;
        }
        highest = sequence;
        return Verdict.IN_ORDER;
    }
}
