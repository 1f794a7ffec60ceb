package io.tickwire.internal.transfer.common;

import io.tickwire.internal.support.Time;
import io.tickwire.internal.support.TokenBucket;

/** A cap on bandwidth. */
public final class BandwidthCap {
    /** A carrier may tick only every 50 ms, so the bucket must hold more than that for the rate to be reached. */
    private static final double BURST_SECONDS = 0.06;

    private final TransferContext context;
    private final long bytesPerSecond;
    private final TokenBucket bucket = new TokenBucket();

    /** A rate of 0 is no cap. */
    public BandwidthCap(TransferContext context, long bytesPerSecond) {
        this.context = context;
        this.bytesPerSecond = bytesPerSecond;
    }

    /** Tells whether a packet may go now, and otherwise asks for a tick when one may. */
    public boolean isOpen() {
        if (bytesPerSecond == 0) {
            return true;
        }
        bucket.refill(context.nowNs, (double) bytesPerSecond, bytesPerSecond * BURST_SECONDS);
        if (bucket.tokens() > 0) {
            return true;
        }
        context.tickBy(Math.max(bucket.reachesNs(0, (double) bytesPerSecond), context.nowNs + Time.MILLISECOND_NS));
        return false;
    }

    public void spend(int bytes) {
        bucket.take(bytes);
    }
}
