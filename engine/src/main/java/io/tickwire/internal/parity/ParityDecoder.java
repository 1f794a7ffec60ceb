package io.tickwire.internal.parity;

import io.tickwire.codec.session.ParityFrame;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryAccount;
import io.tickwire.internal.memory.MemoryBudget;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Recovers the symbols of lost datagrams by Gaussian elimination, one parity frame at a time. Whatever a peer sends, it
 * holds at most 64 symbols and 8 equations, in blocks that the pool can spare, and a frame costs at most 48 passes over
 * a datagram's length.
 */
public final class ParityDecoder {
    private static final int MAX_EQUATIONS = 8;

    private final MemoryAccount account;
    private final SymbolSum sum;
    private final @Nullable Block[] symbols = new Block[Equation.COLUMNS];
    private final Equation[] equations = new Equation[MAX_EQUATIONS];
    /** Everything held is of the 64 counters from here on. */
    private long firstCounter;

    public ParityDecoder(MemoryAccount account, SymbolSum sum, long counter) {
        this.account = account;
        this.sum = sum;
        firstCounter = counter - ParityFrame.REACH;
        Arrays.setAll(equations, i -> new Equation());
    }

    private static int column(long counter) {
        return (int) counter & (Equation.COLUMNS - 1);
    }

    /** Keeps the symbol of a datagram that arrived. */
    public void onSymbol(DirectBuffer datagram, int end, long counter) {
        forgetBelow(counter - Equation.COLUMNS + 1);
        int column = column(counter);
        Block symbol = counter < firstCounter || symbols[column] != null ? null : take(end);
        if (symbol == null) {
            return;
        }
        SymbolSum.seal(symbol, ParityFrame.copySymbol(datagram, end, symbol.bytes));
        long missing = 0;
        for (Equation equation : equations) {
            missing |= equation.columns;
        }
        if ((missing >>> column & 1) == 0) {
            symbols[column] = symbol;
        } else { // It was only late.
            Equation known = begin(symbol);
            known.setWeight(column, 1);
            insert(known);
        }
    }

    /** Takes a parity frame from the datagram with this counter. */
    public void onParity(DirectBuffer buffer, int offset, long counter) {
        int covered = ParityFrame.covered(buffer, offset);
        int oldestBit = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(covered);
        forgetBelow(counter - Equation.COLUMNS);
        int sumBytes = ParityFrame.sumBytes(buffer, offset);
        Block bytes = counter - 1 - oldestBit >= firstCounter && lacksAny(covered, counter) ? take(sumBytes) : null;
        if (bytes != null) {
            bytes.bytes.putBytes(0, buffer, offset + ParityFrame.HEADER_BYTES, sumBytes);
            SymbolSum.seal(bytes, sumBytes);
            insert(equationOf(bytes, covered, ParityFrame.exponent(buffer, offset), counter));
        }
        // The sender's window only moves forward, so no later frame covers older symbols. Equations stay, as they may
        // yet be solved.
        for (long old = firstCounter; covered != 0 && old < counter - 1 - oldestBit; old++) {
            release(column(old));
        }
    }

    private boolean lacksAny(int covered, long counter) {
        for (int rest = covered; rest != 0; rest &= rest - 1) {
            if (symbols[column(counter - 1 - Integer.numberOfTrailingZeros(rest))] == null) {
                return true;
            }
        }
        return false;
    }

    /** Takes the symbols that are here out of a frame's sum. */
    private Equation equationOf(Block bytes, int covered, int exponent, long counter) {
        Equation equation = begin(bytes);
        sum.begin(bytes.length);
        int rank = Integer.bitCount(covered);
        for (int bit = ParityFrame.REACH - 1; bit >= 0; bit--) {
            if ((covered >>> bit & 1) != 0) {
                int column = column(counter - 1 - bit);
                rank--;
                sum.add(exponent, symbols[column]);
                equation.setWeight(column, symbols[column] == null ? Gf256.powerOfTwo(exponent * rank) : 0);
            }
        }
        sum.addTo(bytes);
        return equation;
    }

    /** Starts an equation. If none is free, the oldest is dropped. */
    private Equation begin(Block bytes) {
        Equation chosen = equations[0];
        for (Equation equation : equations) {
            if (equation.isFree() || (!chosen.isFree() && counterOf(equation.pivot) < counterOf(chosen.pivot))) {
                chosen = equation;
            }
        }
        if (!chosen.isFree()) {
            chosen.end().release();
        }
        chosen.begin(bytes);
        return chosen;
    }

    /** Keeps the equations in reduced echelon form, so that one with a single column is a symbol. */
    private void insert(Equation added) {
        for (Equation other : equations) {
            if (other != added && !other.isFree()) {
                added.eliminate(other);
            }
        }
        if (added.columns == 0) {
            added.end().release();
            return;
        }
        int oldest = Long.numberOfTrailingZeros(Long.rotateRight(added.columns, column(firstCounter)));
        added.solveFor(column(firstCounter + oldest));
        for (Equation other : equations) {
            if (other != added && !other.isFree()) {
                other.eliminate(added);
            }
        }
    }

    /**
     * Returns the oldest symbol that has been solved, with its counter, or null. It stays the decoder's, and is good
     * until the next call. It may be of a datagram that did arrive.
     */
    public @Nullable Block nextRecovered() {
        Equation solved = null;
        for (Equation equation : equations) {
            if (Long.bitCount(equation.columns) == 1
                    && (solved == null || counterOf(equation.pivot) < counterOf(solved.pivot))) {
                solved = equation;
            }
        }
        if (solved == null) {
            return null;
        }
        Block symbol = solved.end();
        symbol.counter = counterOf(solved.pivot);
        release(solved.pivot);
        symbols[solved.pivot] = symbol;
        return symbol;
    }

    public boolean isEmpty() {
        return account.heldBlocks() == 0;
    }

    /** Lets go of everything. */
    public void clear() {
        forget(-1L);
    }

    private long counterOf(int column) {
        return firstCounter + column(column - firstCounter);
    }

    private void forgetBelow(long counter) {
        long count = counter - firstCounter;
        if (count > 0) {
            forget(count >= Equation.COLUMNS ? -1L : Long.rotateLeft((1L << count) - 1, column(firstCounter)));
            firstCounter = counter;
        }
    }

    private void forget(long columns) {
        for (long rest = columns; rest != 0; rest &= rest - 1) {
            release(Long.numberOfTrailingZeros(rest));
        }
        for (Equation equation : equations) {
            if ((equation.columns & columns) != 0) {
                equation.end().release();
            }
        }
    }

    private void release(int column) {
        Block symbol = symbols[column];
        if (symbol != null) {
            symbols[column] = null;
            symbol.release();
        }
    }

    private @Nullable Block take(int bytes) {
        Block block = account.roomBlocks(MemoryBudget.Need.AHEAD) > 0 ? account.take() : null;
        if (block != null && SymbolSum.wordsOf(bytes) > block.bytes.capacity() / Long.BYTES) {
            block.release();
            return null;
        }
        return block;
    }
}
