package io.tickwire.internal.support;

/** The last time that the agent could not run, as in a freeze or a sleep. That time counts against no peer. */
public final class Absence {
    /** A timer this late was not just waiting for its turn. */
    private static final long MIN_LATENESS_NS = Time.SECOND_NS;

    private long lastRunNs;
    private long startNs;
    private long endNs;

    /** Notes that the agent runs, and when it had meant to. */
    public void onRun(long dueNs, long nowNs) {
        if (nowNs - Math.max(dueNs, lastRunNs) >= MIN_LATENESS_NS) {
            startNs = lastRunNs;
            endNs = nowNs;
        }
        lastRunNs = nowNs;
    }

    /** Returns the start of a timeout, moved on by as much of the absence as came after it. */
    public long postpone(long sinceNs) {
        return sinceNs + Math.max(0, endNs - Math.max(sinceNs, startNs));
    }
}
