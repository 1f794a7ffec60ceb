package io.tickwire.internal.host;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The way to a peer: its address, our socket, and our address that it dialled. Mutable; copy it to keep it. */
public final class Route {
    public final Address remote = new Address();

    /** Where the peer sent to. Its port is 0 if that is unknown, and the host then picks the source address. */
    public final Address local = new Address();

    /**
     * Whether a datagram too large for the path is lost, rather than cut into IP fragments. It holds where
     * {@link Socket#canForbidFragments} does. It is the sender's choice, so {@link #set} leaves it alone.
     */
    public boolean dontFragment;

    /** What carries the datagrams on the player's side of a gateway. */
    public Carriage carriage = Carriage.UDP;

    private @Nullable Socket socket;
    private @Nullable Address via;

    public static Route to(InetSocketAddress remote, Socket socket) {
        Route route = new Route();
        route.remote.set(remote);
        route.socket = socket;
        return route;
    }

    public void set(Route other) {
        remote.set(other.remote);
        local.set(other.local);
        socket = other.socket;
        carriage = other.carriage;
        via(other.via);
    }

    /** Names the balancer that the peer's datagrams pass, if any. */
    public void via(@Nullable Address balancer) {
        if (balancer == null) {
            via = null;
        } else {
            via = via == null ? new Address() : via;
            via.set(balancer);
        }
    }

    public @Nullable Address via() {
        return via;
    }

    /** Tells whether two routes leave this host alike. */
    public boolean leavesLike(Route other) {
        return local.equals(other.local) && socket == other.socket && Objects.equals(via, other.via);
    }

    /** Tells whether what is known of this route's path holds for another. A new port is only a NAT's doing. */
    public boolean sharesPathWith(Route other) {
        return remote.hasSameIp(other.remote) && carriage == other.carriage;
    }

    public Route copy() {
        Route copy = new Route();
        copy.set(this);
        copy.dontFragment = dontFragment;
        return copy;
    }

    public void socket(Socket socket) {
        this.socket = socket;
    }

    public Socket socket() {
        return requireNonNull(socket);
    }

    /** Sends a datagram this way, and tells whether the host took it. */
    public boolean send(UnsafeBuffer buffer, int offset, int length) {
        return socket().send(this, buffer, offset, length);
    }
}
