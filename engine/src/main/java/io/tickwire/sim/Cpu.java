package io.tickwire.sim;

import java.util.random.RandomGenerator;

/** When a host lets its threads run. */
final class Cpu {
    private final Timeline timeline;
    private final RandomGenerator random;
    private long pausedUntilNs;
    private long shortestCycleNs;
    private long longestCycleNs;

    Cpu(Timeline timeline, RandomGenerator random) {
        this.timeline = timeline;
        this.random = random;
    }

    void pauseUntil(long timeNs) {
        pausedUntilNs = timeNs;
    }

    boolean isPaused() {
        return timeline.nowNs() < pausedUntilNs;
    }

    long notBefore(long timeNs) {
        return Math.max(timeNs, pausedUntilNs);
    }

    void cyclePeriod(long shortestNs, long longestNs) {
        shortestCycleNs = shortestNs;
        longestCycleNs = longestNs;
    }

    /** Tells whether agents run on a period, deaf to datagrams and timers. */
    boolean isPeriodic() {
        return longestCycleNs > 0;
    }

    long nextPeriodNs() {
        return random.nextLong(shortestCycleNs, longestCycleNs + 1);
    }
}
