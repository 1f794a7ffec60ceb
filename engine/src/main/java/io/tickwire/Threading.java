package io.tickwire;

/** Who runs an endpoint's agent. */
public enum Threading {
    /** A thread of its own, which sleeps until a datagram, a send or a timer wakes it. */
    OWN_THREAD,
    /** A thread of its own that never sleeps: the lowest latency, for the price of a core. */
    SPINNING_THREAD,
    /** The game loop, inside {@link Endpoint#poll} and {@link Endpoint#flush}. */
    CALLER
}
