package io.tickwire.internal.reliability;

import io.tickwire.internal.support.Time;

/** The peer's clock minus ours, from timed round trips. A slow trip is likely lopsided, so it counts for little. */
public final class ClockOffset {
    private long offsetNs;
    private long bestRttNs = Time.NEVER;

    /** Takes the peer's clock as it sent an answer, ours as that arrived, and the trip's time on the network. */
    public void onSample(long peerClockNs, long ownClockNs, long rttNs) {
        long sampleNs = peerClockNs + rttNs / 2 - ownClockNs;
        // A sample is off by half its trip at most, so one that is further from the estimate proves a step.
        if (Math.abs(sampleNs - offsetNs) - rttNs / 2 > bestRttNs / 2 + Time.MILLISECOND_NS) {
            reset();
        }
        if (rttNs < bestRttNs - bestRttNs / 8) {
            offsetNs = sampleNs;
        } else if (rttNs <= bestRttNs + bestRttNs / 8 + Time.MILLISECOND_NS) {
            offsetNs += (sampleNs - offsetNs) / 4;
        }
        // The standard slips a little each time, so that a path that became slower is trusted again.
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
