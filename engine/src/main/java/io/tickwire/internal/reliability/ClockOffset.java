package io.tickwire.internal.reliability;

import io.tickwire.internal.support.Time;

/** The peer's clock minus ours, from timed round trips. A slow trip is likely lopsided, so it counts for little. */
public final class ClockOffset {
    private long offsetNs;
    private long bestRttNs = Time.NEVER;

    /** Takes the peer's clock as it sent an answer, ours as that arrived, and the trip's time on the network. */
    public void onSample(long peerClockNs, long ownClockNs, long rttNs) {
        long sampleNs = peerClockNs + rttNs / 2 - ownClockNs;
        if (rttNs < bestRttNs - bestRttNs / 8) {
            offsetNs = sampleNs;
        } else if (rttNs <= bestRttNs + bestRttNs / 8 + Time.MILLISECOND_NS) {
            offsetNs += (sampleNs - offsetNs) / 4;
        }
        // The standard slips a little each time, so that a path that became slower is trusted again.
        bestRttNs = Math.min(rttNs, bestRttNs + bestRttNs / 32 + Time.MICROSECOND_NS);
    }

    public long offsetNs() {
        return offsetNs;
    }
}
