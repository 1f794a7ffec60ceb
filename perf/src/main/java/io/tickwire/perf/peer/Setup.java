package io.tickwire.perf.peer;

import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * What a transport may know of the traffic in order to tune itself.
 *
 * @param messageBytes the size of each message, or {@link #FULL}
 * @param echo whether messages come back, or stream one way at full speed
 * @param waitMs how long an idle node may sleep, or 0 to spin
 */
public record Setup(int connections, int messageBytes, boolean echo, int waitMs) {
    /** The message size that stands for {@link Link#fullMessageBytes()}. */
    public static final int FULL = 0;

    /** The UDP payload of a full Ethernet frame. */
    static final int DATAGRAM_BYTES = 1472;

    /** What every transport asks of the operating system, for each direction of a socket. */
    static final int SOCKET_BUFFER_BYTES = 4 << 20;

    /** Returns a copy for another number of connections. */
    public Setup withConnections(int count) {
        return new Setup(count, messageBytes, echo, waitMs);
    }

    /** Returns a copy with another wait. */
    public Setup withWaitMs(int ms) {
        return new Setup(connections, messageBytes, echo, ms);
    }

    static InetSocketAddress anyLoopbackPort() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    }
}
