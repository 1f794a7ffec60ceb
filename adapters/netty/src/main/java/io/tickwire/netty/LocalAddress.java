package io.tickwire.netty;

import io.tickwire.Connection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** A connection's own address. TCP never gives the wildcard, so that is replaced by the source of the peer's route. */
final class LocalAddress {
    private record Route(InetSocketAddress remote, InetSocketAddress local) {}

    private volatile @Nullable Route last;

    /** Throws unless a client's wish leaves the address and the port to the system, as the engine does. */
    static void requireAny(SocketAddress wanted) throws BindException {
        if (!(wanted instanceof InetSocketAddress local)
                || local.getPort() != 0
                || local.isUnresolved()
                || !local.getAddress().isAnyLocalAddress()) {
            throw new BindException("a Tickwire client cannot choose its local address: " + wanted);
        }
    }

    @Nullable
    InetSocketAddress of(Connection connection) {
        InetSocketAddress bound = connection.localAddress();
        if (bound == null || !bound.getAddress().isAnyLocalAddress()) {
            return bound;
        }
        InetSocketAddress remote = connection.remoteAddress();
        Route route = last;
        if (route == null || !route.remote.equals(remote)) {
            try (DatagramSocket probe = new DatagramSocket()) {
                probe.connect(remote); // It picks a route, and sends nothing.
                route = new Route(remote, new InetSocketAddress(probe.getLocalAddress(), bound.getPort()));
                last = route;
            } catch (IOException | UncheckedIOException noRoute) {
                return bound;
            }
        }
        return route.local;
    }
}
