package io.tickwire.internal.host;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.agrona.concurrent.UnsafeBuffer;

/** A bound UDP port. Only the agent calls it. */
public interface Socket extends AutoCloseable {
    InetSocketAddress localAddress();

    /**
     * Sends a datagram, or copies it into a batch. One that is too large for the local interface counts as sent, and as
     * lost on the path.
     *
     * @return false if the host did not take it, for lack of room or with an error, which is counted
     */
    boolean send(Route route, UnsafeBuffer buffer, int offset, int length);

    /** Tells whether {@link Route#dontFragment} works towards a peer. If not, an MTU probe may pass in fragments. */
    boolean canForbidFragments(Address peer);

    /**
     * Connects this socket to one peer, which fixes its local address and makes it faster. Datagrams that wait may be
     * dropped. An error disconnects it.
     *
     * @return why the system cannot send to the peer, such as a missing route or address family; empty if it can
     */
    Optional<String> connect(InetSocketAddress peer);

    /**
     * Undoes {@link #connect}. The port stays, and each datagram takes the route and source address of the moment. Over
     * IPv6, Linux may still pass on only what comes from the old peer's IP, so connect again for another peer.
     */
    void disconnect();

    /**
     * Tells whether the peer of a connected socket has said, since the last call, that its port is closed. That report
     * comes by ICMP, which anyone can forge and many hosts never send.
     */
    boolean takeRefusal();

    /** Allows sends to broadcast addresses. */
    void enableBroadcast() throws IOException;

    /** Receives what is sent to a multicast group on this port, on every interface that can. */
    void joinGroup(InetAddress group) throws IOException;

    /** Sends what is batched and closes the socket. A receiver may call this. */
    @Override
    void close();
}
