package io.tickwire.internal.tunnel;

import static java.util.Objects.requireNonNull;

import io.tickwire.Sockets;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import java.net.InetSocketAddress;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Stands before the listening port, and takes the PROXY header off what listed balancers send. Answers go back bare.
 */
public final class Balancers extends RelayedSocket implements Receiver {
    private final ServiceContext endpoint;
    private final Receiver direct;
    private final Subnets listed;
    private final Route toBalancer = new Route();

    public Balancers(ServiceContext endpoint, Receiver receiver) {
        super(receiver);
        this.endpoint = endpoint;
        direct = receiver;
        listed = new Subnets(endpoint.settings().get(Sockets.PROXY_PROTOCOL_FROM));
    }

    @Override
    public void onDatagram(Datagram datagram) {
        if (listed.contain(datagram.route.remote)) {
            unwrap(datagram);
        } else if (ProxyHeader.matches(datagram.buffer)) {
            refuse("a PROXY protocol header came from an address that proxyProtocolFrom does not list");
        } else {
            direct.onDatagram(datagram);
        }
    }

    /** A datagram without a header is not guessed to be the balancer's own, or players could write their own. */
    private void unwrap(Datagram datagram) {
        Route route = inner.route;
        route.remote.set(datagram.route.remote);
        int headerBytes = ProxyHeader.read(datagram.buffer, route.remote);
        if (headerBytes == ProxyHeader.MALFORMED) {
            refuse("a balancer in proxyProtocolFrom sent a datagram without a sound PROXY version 2 header;"
                    + " it must put one on every datagram");
        } else if (headerBytes < datagram.length()) {
            route.local.set(datagram.route.local);
            route.via(datagram.route.remote);
            deliver(datagram, headerBytes, datagram.length() - headerBytes);
        }
    }

    private void refuse(String why) {
        endpoint.counters().increment(Count.DROPPED_PROXY_HEADER);
        endpoint.host().log().warn(why, null);
    }

    @Override
    public InetSocketAddress localAddress() {
        return requireNonNull(endpoint.listeningSocket()).localAddress();
    }

    @Override
    public boolean send(Route route, UnsafeBuffer buffer, int offset, int length) {
        toBalancer.remote.set(requireNonNull(route.via()));
        toBalancer.local.set(route.local);
        toBalancer.dontFragment = route.dontFragment;
        toBalancer.socket(requireNonNull(endpoint.listeningSocket()));
        return toBalancer.send(buffer, offset, length);
    }

    /** The balancer's own socket may cut up what it forwards, and a probe would then pass in fragments. */
    @Override
    public boolean canForbidFragments(Address peer) {
        return false;
    }
}
