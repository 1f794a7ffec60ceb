package io.tickwire.internal.congestion;

import io.tickwire.ConnectionStats;

/** Decides a connection's window and pace from what the peer reports. A wire calls the events that it can observe. */
public interface CongestionControl {
    /** Takes a datagram that has arrived. */
    void onAcknowledged(int bytes, long sentNs, long nowNs);

    /** Takes a datagram that is lost, once. */
    void onLost(int bytes, long sentNs, long nowNs);

    /** Takes a round-trip time, without the peer's delay, of a datagram sent at {@code sentNs}. */
    void onRtt(long rttNs, long sentNs, long nowNs);

    /** Follows the events of one ACK. */
    void onAckDone(long nowNs);

    /** Takes the peer's arrival and probe-pair rates, each 0 if unknown. */
    void onReport(long arrivalBytesPerSecond, long capacityBytesPerSecond, long nowNs);

    /** Says that data is waiting for the window or the pace. */
    void onLimited();

    /** Returns the bytes that may be in flight. */
    long windowBytes();

    long paceBytesPerSecond();

    /** Returns how long this end may hold an ACK. */
    long ackPeriodNs();

    /** Returns after how many datagrams this end acknowledges at once. */
    int ackInterval();

    /** Returns the bandwidth to publish, or {@link ConnectionStats#UNKNOWN}. */
    long estimateBytesPerSecond();

    /** Tells whether recent loss is the sender's own doing, so that sending more would make it worse. */
    boolean isLossCongestion(long nowNs);
}
