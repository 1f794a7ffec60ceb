package io.tickwire.internal.service;

import io.tickwire.Connection;

/** A connection as the service behind its {@link SystemChannels} sees it. Any thread may call. */
public interface SystemConnection extends Connection {
    /** Tells whether the connection's wire has the system channels. */
    boolean hasSystemChannels();

    /**
     * Tells whether the system channels take messages. In a drain they stay open after the application's have closed.
     */
    boolean isOpenToSystem();

    /** Tells whether the system channels will never take a message again. */
    boolean isShutToSystem();

    /**
     * Says that the service has no transfer in progress on this connection. A draining connection waits for this call,
     * and prompts it with a writable event.
     */
    void onSystemIdle();

    /** Returns the most that {@link #maxUnfragmentedBytes} has been. */
    int maxClaimBytes();
}
