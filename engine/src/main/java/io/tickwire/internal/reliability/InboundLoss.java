package io.tickwire.internal.reliability;

/** The recent loss on the way from the peer, from the gaps in the numbers that arrive. */
public final class InboundLoss {
    private final LossMeter meter = new LossMeter();
    private final int lateNumbers;
    private long largest;
    /** A bit for each number downward from the largest, set if it has come. */
    private long seen = -1;

    /** Makes a meter that takes a number for lost once it is {@code lateNumbers} behind the largest, from 1 to 64. */
    public InboundLoss(long firstNumber, int lateNumbers) {
        assert lateNumbers >= 1 && lateNumbers <= Long.SIZE : "the undecided numbers must fit a word";
        this.lateNumbers = lateNumbers;
        largest = firstNumber - 1;
    }

    public void onArrival(long number) {
        // The rest of a longer gap is an outage, which the meter leaves out anyway.
        for (long steps = Math.min(number - largest, 2 * Long.SIZE); steps > 0; steps--) {
            meter.onFate((seen >>> (lateNumbers - 1) & 1) == 0);
            seen <<= 1;
        }
        largest = Math.max(largest, number);
        if (largest - number < lateNumbers) {
            seen |= 1L << (largest - number);
        }
    }

    public boolean comesInRuns() {
        return meter.comesInRuns();
    }

    public double rate() {
        return meter.rate();
    }
}
