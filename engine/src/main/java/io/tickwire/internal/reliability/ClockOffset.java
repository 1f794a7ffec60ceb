package io.tickwire.internal.reliability;

import io.tickwire.internal.support.Time;

/**
 * The peer's clock minus ours, from timed round trips. A slow trip was probably slow one way only, which skews its
 * sample, so it is ignored.
 */
public final class ClockOffset {
    private long offsetNs;
    private long bestRttNs = Time.NEVER;

    /** Takes the peer's clock as it sent an answer, ours as that arrived, and the trip's time on the network. */
    public void onSample(long peerClockNs, long ownClockNs, long rttNs) {
        long sampleNs = peerClockNs + rttNs / 2 - ownClockNs;
        // A sample is wrong by at most half its round trip. One that is further from the estimate means that a clock
        // has jumped.
        if (Math.abs(sampleNs - offsetNs) - rttNs / 2 > bestRttNs / 2 + Time.MILLISECOND_NS) {
            reset();
        }
        if (rttNs < bestRttNs - bestRttNs / 8) {
            offsetNs = sampleNs;
        } else if (rttNs <= bestRttNs + bestRttNs / 8 + Time.MILLISECOND_NS) {
            offsetNs += (sampleNs - offsetNs) / 4;
        }
        // The best round trip creeps up with each sample, so that samples count again after the path has become slower.
        bestRttNs = rttNs < bestRttNs ? rttNs : Math.min(rttNs, bestRttNs + bestRttNs / 32 + Time.MICROSECOND_NS);
    }

    /** Has the next sample replace all that came before. */
    public void reset() {
        bestRttNs = Time.NEVER;
    }

    public long offsetNs() {
        return offsetNs;
    }
}
