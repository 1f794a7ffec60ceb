package io.tickwire.internal.reliability;

import io.tickwire.internal.support.Time;

/** The smoothed round-trip time and its mean deviation, with the gains of RFC 6298. */
public final class RttEstimator {
    private static final long ASSUMED_RTT_NS = 100 * Time.MILLISECOND_NS;
    private static final long OUTLIER_MARGIN_NS = 50 * Time.MILLISECOND_NS;

    private long smoothedNs;
    private long deviationNs;
    private long latestNs;
    private long hostLagNs;
    private boolean measured;

    /** Starts from the handshake's figure, or 0 for none. It may include a wait, so the first sample replaces it. */
    public RttEstimator(long handshakeRttNs) {
        restartAt(handshakeRttNs > 0 ? handshakeRttNs : ASSUMED_RTT_NS);
    }

    /** Forgets every sample, so that the object can serve another path. */
    public void reset() {
        measured = false;
        hostLagNs = 0;
        restartAt(ASSUMED_RTT_NS);
    }

    private void restartAt(long rttNs) {
        smoothedNs = rttNs;
        latestNs = rttNs;
        deviationNs = rttNs / 8;
    }

    public void onSample(long sampleNs) {
        if (!measured) {
            measured = true;
            restartAt(Math.min(sampleNs, 2 * smoothedNs + OUTLIER_MARGIN_NS));
            return;
        }
        // A pause at either end gives a sample of seconds, which would linger in the average long after.
        latestNs = Math.min(sampleNs, 2 * smoothedNs + OUTLIER_MARGIN_NS);
        // A backlog gives many high samples in a row. Cap the average in the same way, so that it falls at once with
        // the first normal one.
        smoothedNs = Math.min(smoothedNs, 2 * sampleNs + OUTLIER_MARGIN_NS);
        deviationNs += (Math.abs(latestNs - smoothedNs) - deviationNs) / 4;
        smoothedNs += (latestNs - smoothedNs) / 8;
    }

    /**
     * Takes the time for which an answer waited at a busy host, ours or the peer's. Kernel timestamps keep that out of
     * the round trip, so it is added to the timeouts. Early resends would only add to the load.
     */
    public void onHostLag(long sampleNs) {
        long recentNs = Math.min(hostLagNs - hostLagNs / 8, 2 * sampleNs + OUTLIER_MARGIN_NS);
        hostLagNs = Math.max(recentNs, Math.min(sampleNs, 2 * hostLagNs + OUTLIER_MARGIN_NS));
    }

    public long smoothedNs() {
        return smoothedNs;
    }

    public long deviationNs() {
        return deviationNs;
    }

    /** Returns the round trip to expect right now: a queue can grow faster than the average follows. */
    public long currentNs() {
        return Math.max(smoothedNs, latestNs);
    }

    /** Returns how long the peer takes to react right now. */
    public long responseNs() {
        return currentNs() + hostLagNs;
    }

    /** Returns the time within which an immediate answer should have come. */
    public long timeoutNs() {
        return responseNs() + Math.max(3 * deviationNs + hostLagNs / 2, Time.MILLISECOND_NS);
    }
}
