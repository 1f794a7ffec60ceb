package io.tickwire;

/**
 * The peer's {@link Endpoint#nanoTime()}, as well as this end can know it. Any thread may read it, without allocation.
 *
 * <p>It runs a little faster or slower to follow a better estimate, and never backwards. It steps only when one of the
 * two clocks has stepped, as in a sleep.
 */
public interface PeerClock {
    /**
     * Tells whether the clock has been measured, which takes about a round trip after opening or after a sleep. On a
     * UDT connection it never is.
     */
    boolean isKnown();

    /** Returns the peer's time now, or this end's own unless {@link #isKnown()}. */
    long nanoTime();

    /**
     * Returns the most by which {@link #nanoTime()} is wrong, or {@link Long#MAX_VALUE} unless {@link #isKnown()}. It
     * is about half the round trip, since no measurement tells how that divides between the two ways. If they take
     * equally long, the error is far smaller. The bound holds while neither clock steps, and they drift apart by at
     * most 500 ppm.
     */
    long errorNs();
}
