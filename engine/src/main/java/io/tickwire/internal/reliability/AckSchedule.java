package io.tickwire.internal.reliability;

import io.tickwire.internal.support.Time;

/** When to acknowledge: within the ACK period, or at once after the ACK interval or when something cannot wait. */
public final class AckSchedule {
    private int pendingCount;
    private int lightCount;
    private long dueNs = Time.NEVER;

    /** Notes a datagram that wants an ACK. Congestion control gives the period and the interval. */
    public void onArrival(long nowNs, long periodNs, int interval) {
        pendingCount++;
        dueNs = Math.min(dueNs, pendingCount >= interval ? nowNs : nowNs + periodNs);
    }

    public void requestNow() {
        dueNs = 0;
    }

    public boolean isPending() {
        return dueNs != Time.NEVER;
    }

    public long dueNs() {
        return dueNs;
    }

    /** Tells whether {@code interval} datagrams have come since the last ACK of either kind. */
    public boolean isLightAckDue(int interval) {
        return pendingCount - lightCount >= interval;
    }

    /** A light ACK leaves the full one pending. */
    public void onLightAckSent() {
        lightCount = pendingCount;
    }

    public void onAckSent() {
        pendingCount = 0;
        lightCount = 0;
        dueNs = Time.NEVER;
    }
}
