package io.tickwire.internal.reliability;

/** Feeds the arrival and probe windows from the times at which data arrives. */
public final class ArrivalMeter {
    private final RateWindow arrivals = RateWindow.forArrivals();
    private final RateWindow pairs = RateWindow.forProbePairs();
    private long lastNumber = Long.MIN_VALUE;
    private long lastArrivalNs;

    /**
     * Takes a datagram.
     *
     * @param number its place in the order of sending
     * @param pairSecond whether it left right behind the number before
     * @param gapMeasurable false if it was already waiting when the one before was read, or merged with it
     */
    public void onArrival(long number, int ipBytes, long arrivalNs, boolean pairSecond, boolean gapMeasurable) {
        if (lastNumber != Long.MIN_VALUE) {
            long gapNs = gapMeasurable ? arrivalNs - lastArrivalNs : 0;
            arrivals.add(gapNs, ipBytes);
            if (pairSecond && number == lastNumber + 1) {
                pairs.add(gapNs, ipBytes);
            }
        }
        lastNumber = number;
        lastArrivalNs = arrivalNs;
    }

    public long pairCount() {
        return pairs.count();
    }

    /** Returns the recent rate of arrival in IP bytes, or 0 if unknown. */
    public long arrivalBytesPerSecond() {
        return arrivals.bytesPerSecond();
    }

    /** Returns the bottleneck's capacity in IP bytes, or 0 if unknown. */
    public long capacityBytesPerSecond() {
        return pairs.bytesPerSecond();
    }
}
