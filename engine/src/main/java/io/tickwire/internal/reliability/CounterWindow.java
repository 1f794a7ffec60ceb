package io.tickwire.internal.reliability;

/** Which of the most recent datagram counters have been seen, as a ring of bits. */
public final class CounterWindow {
    private final long[] words;
    private long largest;

    /** Makes a window of a power of two of bits, in which nothing from {@code first} on has been seen. */
    public CounterWindow(int bits, long first) {
        words = new long[bits / Long.SIZE];
        largest = first - 1;
    }

    public long largest() {
        return largest;
    }

    /** Tells whether a counter is certain not to have been seen. One that is older than the window counts as seen. */
    public boolean isNew(long counter) {
        return counter > largest || (largest - counter < span() && !bit(counter));
    }

    public void add(long counter) {
        if (counter > largest) {
            long freshWords = Math.min((counter >> 6) - (largest >> 6), words.length);
            for (long i = 0; i < freshWords; i++) {
                words[wordOf(counter - i * Long.SIZE)] = 0;
            }
            largest = counter;
        }
        if (largest - counter < span()) {
            words[wordOf(counter)] |= 1L << counter;
        }
    }

    /** Returns 32 counters downward from {@code top}, the least significant bit first. They lie within the span. */
    public int bitsDownFrom(long top) {
        int shift = Long.SIZE - 1 - (int) (top & (Long.SIZE - 1));
        long below = shift == 0 ? 0 : words[wordOf(top - Long.SIZE)] >>> (Long.SIZE - shift);
        return (int) Long.reverse(words[wordOf(top)] << shift | below);
    }

    /** Returns how far back the window reaches. The newest word is only partly filled, so it does not count. */
    private int span() {
        return (words.length - 1) * Long.SIZE;
    }

    private boolean bit(long counter) {
        return (words[wordOf(counter)] >>> counter & 1) != 0;
    }

    private int wordOf(long counter) {
        return (int) (counter >> 6) & (words.length - 1);
    }
}
