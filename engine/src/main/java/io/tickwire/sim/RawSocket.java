package io.tickwire.sim;

import io.tickwire.internal.host.Address;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;

/** A bare simulated socket, for playing a peer by hand. Its datagrams cross its host's links; pauses do not stop it. */
public final class RawSocket implements AutoCloseable {
    private final SimHost host;
    private final List<SimDatagram> received = new ArrayList<>();
    private final UnsafeBuffer outgoing = new UnsafeBuffer(0, 0);
    private Consumer<SimDatagram> handler = datagram -> received.add(datagram.copy());

    private final Port port = new Port() {
        @Override
        void accept(PooledDatagram packet) {
            handler.accept(packet);
            packet.release();
        }
    };

    RawSocket(SimHost host, int number) {
        this.host = host;
        port.fixed = number != 0;
        try {
            host.ports.bind(port, number);
        } catch (BindException e) {
            throw new UncheckedIOException("cannot bind " + host + ":" + number + ": " + e.getMessage(), e);
        }
    }

    /** Returns the address at which peers reach this socket. */
    public InetSocketAddress address() {
        return host.address(port.publicNumber);
    }

    /**
     * Sends a datagram.
     *
     * @throws UncheckedIOException if the host's listed addresses include none of the destination's family
     */
    public void send(InetSocketAddress to, byte[] payload) {
        HostAddress source = host.addresses.sourceFor(Address.of(to));
        if (source == null) {
            throw new UncheckedIOException(new NoRouteToHostException(host + " has no route to " + to));
        }
        sendFrom(source.withPort(port.publicNumber), to, payload);
    }

    /** Sends a datagram that claims another source. Replies go there; tap the peer's uplink to see them. */
    public void sendFrom(InetSocketAddress from, InetSocketAddress to, byte[] payload) {
        if (!port.open) {
            throw new IllegalStateException("the socket is closed");
        }
        outgoing.wrap(payload);
        PooledDatagram packet = host.simulation.fabric.pool.take().fill(outgoing, 0, payload.length);
        packet.source.set(from);
        packet.destination.set(to);
        host.transmit(packet);
    }

    /** Hands each datagram to {@code handler} as it arrives, instead of keeping it for {@link #received()}. */
    public RawSocket onDatagram(Consumer<SimDatagram> handler) {
        this.handler = handler;
        return this;
    }

    /** Returns the live list of datagrams that have arrived, which the caller may clear. */
    public List<SimDatagram> received() {
        return received;
    }

    /** Also receives what is sent to a multicast group, given as a literal address, on this port. */
    public RawSocket joinGroup(String group) {
        Address address = Fabric.parse(group);
        if (!Fabric.isMulticast(address)) {
            throw new IllegalArgumentException(group + " is not a multicast address");
        }
        port.groups.add(address);
        return this;
    }

    @Override
    public void close() {
        host.ports.unbind(port);
    }
}
