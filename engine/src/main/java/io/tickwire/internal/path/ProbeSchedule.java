package io.tickwire.internal.path;

import io.tickwire.internal.congestion.LowDelayControl;
import io.tickwire.internal.support.Time;

/** Chooses the datagrams that measure a path: those that go as a probe pair, and those that ask for an ACK at once. */
public final class ProbeSchedule {
    public static final int PAIR_INTERVAL = 16;
    /** In the first flight every other datagram ends a pair, so that its ACK brings an estimate. */
    public static final int FIRST_FLIGHT_PAIRS = 8;
    /** On a slow link every 16th datagram would be too seldom to follow a change. */
    private static final long MAX_PAIR_PERIOD_NS = 60 * Time.MILLISECOND_NS;

    /** A window is refilled in at least this many steps. */
    private static final int ACKS_PER_WINDOW = 4;

    private long ackRequestNs;
    private long pairCount;
    private long pairSentNs;
    private int unpairedCount;
    private long bytesSinceAckRequest;

    public void onPairSent(long nowNs) {
        pairCount++;
        unpairedCount = 0;
        pairSentNs = nowNs;
    }

    /** Counts a large datagram that no other went just before. */
    public void onUnpaired() {
        unpairedCount++;
    }

    /** Tells whether ticks of one datagram have gone unpaired for so long that a ping should lead the next. */
    public boolean wantsLeader() {
        return unpairedCount
                >= (pairCount < FIRST_FLIGHT_PAIRS / 2 ? 2 * PAIR_INTERVAL : PAIR_INTERVAL * PAIR_INTERVAL);
    }

    public long pairCount() {
        return pairCount;
    }

    public boolean isPairDue(long counter, long nowNs) {
        return counter % PAIR_INTERVAL == 0
                || pairCount < FIRST_FLIGHT_PAIRS
                || (nowNs - pairSentNs >= MAX_PAIR_PERIOD_NS && unpairedCount + 1 >= PAIR_INTERVAL / 4);
    }

    /** Takes a datagram of data, and tells whether it should ask for its ACK at once. Only a loaded path needs that. */
    public boolean wantsAck(int bytes, boolean loaded, long windowBytes, long nowNs) {
        bytesSinceAckRequest += bytes;
        boolean due = nowNs - ackRequestNs >= LowDelayControl.ACK_REQUEST_PERIOD_NS
                || ACKS_PER_WINDOW * bytesSinceAckRequest > windowBytes;
        if (loaded && due) {
            ackRequestNs = nowNs;
            bytesSinceAckRequest = 0;
        }
        return loaded && due;
    }
}
