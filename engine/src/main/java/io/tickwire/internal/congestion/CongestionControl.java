package io.tickwire.internal.congestion;

import io.tickwire.ConnectionStats;

/** Decides a connection's window and pace from what the peer reports. A wire calls the events that it can observe. */
public interface CongestionControl {
    /** Takes a datagram of data that leaves. */
    default void onSent(int bytes, boolean game, long nowNs) {}

    /** Takes a datagram that has arrived. */
    void onAcknowledged(int bytes, long sentNs, long nowNs);

    /** Takes a datagram that is lost, once. {@code inRun} says that the one before it was lost too. */
    void onLost(int bytes, long sentNs, boolean inRun, long nowNs);

    /**
     * Takes the timing of the newest datagram that an ACK names.
     *
     * @param arrivalNs when it arrived, on any clock. A wire that is not told gives the send time plus the round trip.
     * @param rttNs its round trip on this end's clock, which the peer cannot make shorter than it was
     */
    default void onTiming(long sentNs, long arrivalNs, long rttNs, long nowNs) {}

    /** Follows the events of one ACK. */
    void onAckDone(long nowNs);

    /** Takes the peer's arrival and probe-pair rates, each 0 if unknown. */
    void onReport(long arrivalBytesPerSecond, long capacityBytesPerSecond, long nowNs);

    /** Says that data is waiting for the window or the pace, and whether game messages are among it. */
    default void onLimited(boolean game, long nowNs) {}

    /** Returns the bytes that may be in flight. */
    long windowBytes();

    long paceBytesPerSecond();

    /** Returns a rate at which game messages may go even if the pace is lower, or 0. */
    default long gameBytesPerSecond(long nowNs) {
        return 0;
    }

    /** Returns the bytes in flight, beyond the window, that {@link #gameBytesPerSecond} needs. */
    default long gameWindowBytes(long nowNs) {
        return 0;
    }

    /** Tells whether the path delivers less than the game sends, so that its messages have lately had to wait. */
    default boolean isHoldingGame(long nowNs) {
        return false;
    }

    /** Returns the bandwidth to publish, or {@link ConnectionStats#UNKNOWN}. */
    long estimateBytesPerSecond();
}
