package io.tickwire.sim;

import static io.tickwire.internal.support.Time.SECOND_NS;

/** A wire of limited rate behind a drop-tail queue. The queue is only the time at which the wire falls idle. */
final class Bottleneck {
    static final long FULL = -1;

    private double nsPerByte;
    private long queueBytes;
    private long idleAtNs;

    /** A rate of 0 lifts the limit. */
    void set(long bitsPerSecond, long queueBytes) {
        nsPerByte = bitsPerSecond == 0 ? 0 : (double) Byte.SIZE * SECOND_NS / bitsPerSecond;
        this.queueBytes = queueBytes;
    }

    /** Returns when a datagram's last bit leaves, or {@link #FULL} if more than the queue holds is ahead of it. */
    long admit(long nowNs, int bytes) {
        if (nsPerByte == 0) {
            return nowNs;
        }
        if (waitNs(nowNs) > queueBytes * nsPerByte) {
            return FULL;
        }
        idleAtNs = Math.max(idleAtNs, nowNs) + Math.round(bytes * nsPerByte);
        return idleAtNs;
    }

    long waitNs(long nowNs) {
        return Math.max(0, idleAtNs - nowNs);
    }
}
