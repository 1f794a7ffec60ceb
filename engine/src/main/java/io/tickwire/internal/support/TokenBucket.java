package io.tickwire.internal.support;

/** An allowance that refills at a steady rate up to a burst. It may be overdrawn, and the debt is paid off first. */
public final class TokenBucket {
    private double tokens;
    private long refilledNs;

    /** Adds what has accrued. The first call fills the bucket. */
    public void refill(long nowNs, double perSecond, double burst) {
        tokens = Math.min(burst, tokens + (nowNs - refilledNs) * perSecond / Time.SECOND_NS);
        refilledNs = nowNs;
    }

    public double tokens() {
        return tokens;
    }

    public void take(double amount) {
        tokens -= amount;
    }

    /** Returns when the bucket will hold more than {@code level}. */
    public long reachesNs(double level, double perSecond) {
        return refilledNs + (long) ((level - tokens) * Time.SECOND_NS / perSecond) + 1;
    }
}
