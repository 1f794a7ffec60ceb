package io.tickwire.internal.host;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.agrona.concurrent.UnsafeBuffer;

/** A bound UDP port. Only the agent calls it. */
public interface Socket extends AutoCloseable {
    InetSocketAddress localAddress();

    /**
     * Sends a datagram, or copies it into a batch.
     *
     * @return false if the host did not take it, for lack of room or with an error, which is counted
     */
    boolean send(Route route, UnsafeBuffer buffer, int offset, int length);

    /** Promises that this socket will talk only to one peer and from its present address, which may speed it up. */
    default void dedicateTo(InetSocketAddress peer) {}

    /** Allows sends to broadcast addresses. */
    void enableBroadcast() throws IOException;

    /** Receives what is sent to a multicast group on this port, on every interface that can. */
    void joinGroup(InetAddress group) throws IOException;

    /** Sends what is batched and closes the socket. A receiver may call this. */
    @Override
    void close();
}
