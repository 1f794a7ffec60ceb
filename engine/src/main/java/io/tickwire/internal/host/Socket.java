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

    /**
     * May tie this socket to one peer and to its present local address, which speeds it up. Datagrams that wait may be
     * dropped. An error unties it.
     */
    default void dedicateTo(InetSocketAddress peer) {}

    /** Undoes {@link #dedicateTo}, because the peer is silent and either address may have changed. */
    default void untie() {}

    /** Allows sends to broadcast addresses. */
    void enableBroadcast() throws IOException;

    /** Receives what is sent to a multicast group on this port, on every interface that can. */
    void joinGroup(InetAddress group) throws IOException;

    /** Sends what is batched and closes the socket. A receiver may call this. */
    @Override
    void close();
}
