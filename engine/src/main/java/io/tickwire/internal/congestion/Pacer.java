package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;
import io.tickwire.internal.support.TokenBucket;

/** Spreads datagrams over time with a budget of bytes, so that a coarse timer still reaches the rate. */
public final class Pacer {
    /** A backlog keeps its allowance over this much lateness at most, which covers a game loop at 30 Hz. */
    private static final long MAX_LATENESS_NS = 35 * Time.MILLISECOND_NS;

    private static final int LATENESS_MEMORY_TURNS = 128;

    private static final double IDLE_SECONDS = 0.01;
    private static final double MIN_BURST_SECONDS = 0.001;
    private static final int IDLE_DATAGRAMS = 10;

    /** How far game messages may overdraw the budget, so that they never wait for the turn of bulk data. */
    private static final int URGENT_DATAGRAMS = 3;

    private final TokenBucket budget = new TokenBucket();
    private final int datagramBytes;
    private double bytesPerSecond = 1;

    /** The wake-up that was last asked for, and the worst recent delay of one. */
    private long wakeNs = Time.NEVER;

    private long latenessNs;

    public Pacer(int datagramBytes) {
        this.datagramBytes = datagramBytes;
    }

    /** Adds what has accrued; {@code backlog} says whether data has been waiting since the last call. */
    public void refill(long nowNs, long paceBytesPerSecond, boolean backlog) {
        bytesPerSecond = (double) Math.max(1, paceBytesPerSecond);
        latenessNs =
                Math.max(latenessNs - latenessNs / LATENESS_MEMORY_TURNS, Math.min(nowNs - wakeNs, MAX_LATENESS_NS));
        wakeNs = Time.NEVER;
        double burst = backlog
                ? bytesPerSecond * latenessNs / Time.SECOND_NS + datagramBytes
                : Math.min(IDLE_DATAGRAMS * datagramBytes, bytesPerSecond * IDLE_SECONDS);
        budget.refill(
                nowNs, bytesPerSecond, Math.max(burst, Math.max(datagramBytes, bytesPerSecond * MIN_BURST_SECONDS)));
    }

    public boolean allows(boolean urgent) {
        return budget.tokens() > floor(urgent);
    }

    /** Returns when {@link #allows} turns true, and expects the next refill then. */
    public long wakeAtNs(boolean urgent) {
        wakeNs = budget.reachesNs(floor(urgent), bytesPerSecond);
        return wakeNs;
    }

    public void onSent(int bytes) {
        budget.take(bytes);
    }

    private int floor(boolean urgent) {
        return urgent ? -URGENT_DATAGRAMS * datagramBytes : 0;
    }
}
