package io.tickwire.sim;

import io.tickwire.Sockets;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.host.SocketErrors;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Settings;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The simulated sockets of one endpoint. */
final class SimNetwork implements Network {
    private final SimProcess process;
    private final SimHost host;
    private final Fabric fabric;
    private final int receiveBufferBytes;
    private final SocketErrors errors;
    private final Set<SimSocket> sockets = new LinkedHashSet<>();
    private final Datagram datagram = new Datagram();

    /** The sockets that have datagrams waiting, each listed once, in the order in which they will be read. */
    private final ArrayDeque<SimSocket> ready = new ArrayDeque<>();

    SimNetwork(SimProcess process, Settings settings, Counters counters) {
        this.process = process;
        host = process.host;
        fabric = host.simulation.fabric;
        receiveBufferBytes = settings.get(Sockets.RECEIVE_BUFFER_BYTES);
        errors = new SocketErrors(counters, process);
    }

    @Override
    public Socket bind(InetSocketAddress address, boolean server, Receiver receiver) throws IOException {
        SocketErrors.requireResolved(address);
        SimSocket socket = new SimSocket(receiver);
        socket.fixed = server;
        try {
            if (!address.getAddress().isAnyLocalAddress()) {
                socket.bound = host.addresses.find(Address.of(address));
                if (socket.bound == null) {
                    throw new BindException("the simulated host is " + host);
                }
            }
            if (!process.isKilled()) {
                host.ports.bind(socket, address.getPort());
            }
        } catch (BindException e) {
            throw SocketErrors.cannotBind(address, e);
        }
        sockets.add(socket);
        return socket;
    }

    @Override
    public int receive(int budget) {
        process.networkWasRead = true;
        int count = 0;
        while (count < budget && !ready.isEmpty()) {
            ready.remove().readOne();
            count++;
        }
        return count;
    }

    boolean hasDatagrams() {
        return !ready.isEmpty();
    }

    @Override
    public void flush() {}

    @Override
    public void await(long timeoutNs, long dozeNs) {}

    @Override
    public void wake() {
        process.wake();
    }

    @Override
    public Sockets.Path path() {
        return Sockets.Path.PORTABLE;
    }

    @Override
    public void close() {
        List.copyOf(sockets).forEach(SimSocket::close);
    }

    private final class SimSocket extends Port implements Socket {
        private final Receiver receiver;
        private final ArrayDeque<PooledDatagram> waiting = new ArrayDeque<>(64);
        private final Address connectedPeer = new Address();
        private int waitingBytes;
        private boolean wasEmpty = true;
        private boolean mayBroadcast;
        private boolean refused;

        /** The address that the socket was bound to, or null for the wildcard. */
        private @Nullable HostAddress bound;

        /**
         * The source address that was the default when the socket was connected to a peer, or null if it is not
         * connected.
         */
        private @Nullable HostAddress connectedFrom;

        SimSocket(Receiver receiver) {
            this.receiver = receiver;
        }

        @Override
        void accept(PooledDatagram packet) {
            HostAddress only = onlyAddress();
            HostAddress dialled = host.addresses.find(packet.destination);
            if (only != null && dialled != null && !only.equals(dialled)) {
                packet.release();
                return;
            }
            if (waitingBytes > receiveBufferBytes) {
                errors.overflowed(1);
                packet.release();
                return;
            }
            if (waiting.isEmpty()) {
                ready.add(this);
            }
            packet.arrivalStampNs = host.nanoTime();
            waiting.add(packet);
            waitingBytes += packet.ipBytes();
            process.wake();
        }

        void readOne() {
            PooledDatagram packet = waiting.remove();
            waitingBytes -= packet.ipBytes();
            datagram.afterEmptySocket = wasEmpty;
            wasEmpty = waiting.isEmpty();
            if (!wasEmpty) {
                ready.add(this);
            }
            fabric.readBuffer.putBytes(0, packet.payload, 0, packet.length());
            datagram.buffer.wrap(fabric.readBuffer, 0, packet.length());
            datagram.route.socket(this);
            datagram.route.remote.set(packet.source);
            Address local = host.addresses.receiverOf(packet.destination).ip;
            datagram.route.local.set(local.high(), local.low(), number, 0);
            datagram.stamp = host.kernelTimestamps ? Datagram.Stamp.KERNEL : Datagram.Stamp.READ;
            datagram.arrivalNs = host.kernelTimestamps ? packet.arrivalStampNs : host.nanoTime();
            packet.release();
            receiver.onDatagram(datagram);
        }

        @Override
        public InetSocketAddress localAddress() {
            return bound == null ? host.address(number) : bound.withPort(number);
        }

        @Override
        public boolean send(Route route, UnsafeBuffer buffer, int offset, int length) {
            if (!open) {
                return false;
            }
            Address to = route.remote;
            boolean forbidden = !mayBroadcast && Fabric.isBroadcast(to) && fabric.find(to) == null;
            HostAddress source = sourceFor(route);
            if (source == null || forbidden || length > PooledDatagram.MAX_BYTES || !host.canSendTo(to)) {
                errors.sendFailed(null);
                disconnect();
                return false;
            }
            PooledDatagram packet = fabric.pool.take().fill(buffer, offset, length);
            packet.source.set(source.ip.high(), source.ip.low(), publicNumber, 0);
            packet.destination.set(to);
            host.transmit(packet);
            return true;
        }

        /** Returns null if there is no route. A server answers from the address that was dialled, as real ones do. */
        private @Nullable HostAddress sourceFor(Route route) {
            HostAddress source = onlyAddress();
            if (source == null && fixed) {
                source = host.addresses.find(route.local);
            }
            if (source == null) {
                return host.addresses.sourceFor(route.remote);
            }
            return host.addresses.canSend(source, route.remote) ? source : null;
        }

        private @Nullable HostAddress onlyAddress() {
            return bound == null ? connectedFrom : bound;
        }

        @Override
        public boolean canForbidFragments(Address peer) {
            return host.canForbidFragments;
        }

        @Override
        public Optional<String> connect(InetSocketAddress peer) {
            refused = false;
            connectedPeer.set(peer);
            connectedFrom = host.canSendTo(connectedPeer) ? host.addresses.sourceFor(connectedPeer) : null;
            return connectedFrom == null ? Optional.of("Network is unreachable") : Optional.empty();
        }

        @Override
        void onRefusedBy(Address peer) {
            if (connectedFrom != null && connectedPeer.equals(peer)) {
                refused = true;
                errors.portUnreachable();
                process.wake();
            }
        }

        @Override
        public boolean takeRefusal() {
            boolean result = refused;
            refused = false;
            return result;
        }

        @Override
        public void disconnect() {
            connectedFrom = null;
        }

        @Override
        public void enableBroadcast() {
            mayBroadcast = true;
        }

        @Override
        public void joinGroup(InetAddress group) {
            groups.add(Address.of(new InetSocketAddress(group, 0)));
        }

        @Override
        public void close() {
            host.ports.unbind(this);
            sockets.remove(this);
            ready.remove(this);
            waiting.forEach(PooledDatagram::release);
            waiting.clear();
        }
    }
}
