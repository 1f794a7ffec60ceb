package io.tickwire.perf.peer;

import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * What a transport may know of the traffic in order to tune itself.
 *
 * @param messageBytes the size of each message from a client, or {@link #FULL}
 * @param waitMs how long an idle node may sleep, or 0 to spin
 */
public record Setup(int connections, int messageBytes, Exchange exchange, int waitMs) {
    /** Who sends what. */
    public enum Exchange {
        /** Each message comes back. */
        ECHO,
        /** Messages go to the server at full speed. */
        STREAM,
        /** Messages go to the server at a steady rate. */
        ONE_WAY,
        /** Inputs go to the server, which sends every client a snapshot each tick. */
        TICK,
        /** The same, but the server reads once a tick and sleeps in between, and a snapshot may replace an older. */
        GAME_LOOP
    }

    /** The size of a snapshot where the server {@link #ticks()}. */
    public static final int SNAPSHOT_BYTES = 600;

    /** The message size that stands for {@link Outlet#fullMessageBytes()}. */
    public static final int FULL = 0;

    /** The UDP payload of a full Ethernet frame. */
    static final int DATAGRAM_BYTES = 1472;

    /** What every transport asks of the operating system, for each direction of a socket. */
    static final int SOCKET_BUFFER_BYTES = 4 << 20;

    /** Returns a copy for another number of connections. */
    public Setup withConnections(int count) {
        return new Setup(count, messageBytes, exchange, waitMs);
    }

    /** Returns a copy with another wait. */
    public Setup withWaitMs(int ms) {
        return new Setup(connections, messageBytes, exchange, ms);
    }

    /** Tells whether the server sends snapshots. */
    public boolean ticks() {
        return exchange == Exchange.TICK || exchange == Exchange.GAME_LOOP;
    }

    /** Returns how long a caller waits for a network thread, which would lose its core to a caller that spun. */
    int waitForThreadMs() {
        return Math.max(1, waitMs);
    }

    boolean streams() {
        return exchange == Exchange.STREAM;
    }

    /** Returns the size of each message from the server. */
    int downBytes() {
        return ticks() ? SNAPSHOT_BYTES : messageBytes;
    }

    static InetSocketAddress anyLoopbackPort() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    }
}
