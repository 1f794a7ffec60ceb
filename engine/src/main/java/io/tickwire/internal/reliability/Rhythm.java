package io.tickwire.internal.reliability;

import io.tickwire.internal.support.Time;

/** Follows the ticks of a game's messages in one direction. */
public final class Rhythm {
    /** Datagrams that are closer than this are of one tick. */
    public static final long MIN_GAP_NS = 4 * Time.MILLISECOND_NS;
    /** Messages that are further apart than this are too slow to wait for. */
    public static final long MAX_GAP_NS = 60 * Time.MILLISECOND_NS;

    private long lastNs;
    private long previousNs;
    private long gapNs = 2 * MAX_GAP_NS;

    public void onData(long nowNs) {
        if (nowNs - lastNs >= MIN_GAP_NS) {
            gapNs += (Math.min(nowNs - lastNs, Time.SECOND_NS) - gapNs) / 4;
            previousNs = lastNs;
            lastNs = nowNs;
        }
    }

    public long lastNs() {
        return lastNs;
    }

    public long previousNs() {
        return previousNs;
    }

    public long gapNs() {
        return gapNs;
    }

    /** Returns how long after a tick the next one is overdue. */
    public long patienceNs() {
        return gapNs + gapNs / 4;
    }
}
