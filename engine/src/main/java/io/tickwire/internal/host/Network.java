package io.tickwire.internal.host;

import io.tickwire.GatewayAddress;
import io.tickwire.Sockets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** All sockets of one endpoint. Only the agent calls it, except where stated. Its hot methods never throw. */
public interface Network extends AutoCloseable {
    /**
     * Binds a socket; port 0 picks a free one. A server socket on the wildcard address answers from the address that
     * each peer dialled, and hears broadcasts.
     *
     * @throws IOException with a message that names the address and the cause
     */
    Socket bind(InetSocketAddress address, boolean server, Receiver receiver) throws IOException;

    /**
     * Starts to open a WebSocket to a gateway. {@code onChange} runs inside {@link #receive} when it opens or fails.
     *
     * @throws IOException if this host cannot have one
     */
    default GatewaySocket openWebSocket(GatewayAddress gateway, Receiver receiver, Runnable onChange)
            throws IOException {
        throw new IOException("this host has no WebSockets");
    }

    /**
     * Returns a local address on each link that a broadcast or multicast to {@code target} can reach. A socket that is
     * bound to one sends on that link, whatever the routes say. Empty if the host's own choice reaches every link.
     */
    default List<InetAddress> sourcesFor(InetAddress target) throws IOException {
        return List.of();
    }

    /** Passes about {@code budget} waiting datagrams at most to their receivers, fairly, and returns their number. */
    int receive(int budget);

    /** Sends whatever {@link Socket#send} has batched. The agent calls it at the end of each cycle. */
    void flush();

    /**
     * Sleeps until a datagram waits, {@link #wake()} is called or the time is up. It may sleep for up to {@code dozeNs}
     * without looking at the sockets.
     */
    void await(long timeoutNs, long dozeNs);

    /** Ends an {@link #await} in progress, or else the next one. Any thread may call, also after close. */
    void wake();

    /** Returns the implementation in use. Any thread may call. */
    Sockets.Path path();

    @Override
    void close();
}
