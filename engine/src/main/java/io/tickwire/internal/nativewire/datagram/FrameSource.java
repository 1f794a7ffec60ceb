package io.tickwire.internal.nativewire.datagram;

import io.tickwire.internal.support.Time;

/**
 * Writes one kind of frame. The {@link DatagramWriter} asks its sources in a fixed order for every datagram. A source
 * that must know a frame's fate gives the builder a token, and gets it back.
 */
public interface FrameSource {
    /** Returns when it needs a datagram for its own sake. Data is left out, since the pacer decides when that goes. */
    default long dueNs(long nowNs) {
        return Time.NEVER;
    }

    /** Writes what is due. */
    void write(DatagramBuilder out, long nowNs);

    /** Writes what can wait, into the spare room of a datagram that is leaving anyway. */
    default void fill(DatagramBuilder out, long nowNs) {}

    default void onAcknowledged(long token) {}

    /** Takes a frame whose datagram, of this counter, was given up. It may still be acknowledged later. */
    default void onLost(long token, long counter) {}

    /**
     * Comes before {@link #onLost} if the datagram did arrive, and the peer had no room for something in it. Only the
     * last frame is told: the lowest priority goes last, and is the likeliest to be over its share.
     */
    default void onTurnedAway(long token, long retryNs) {}

    /** Gives each frame's final fate once, in the order sent. */
    default void onSettled(long token, boolean arrived) {}
}
