package io.tickwire.internal.socket.portable;

import static java.net.StandardSocketOptions.SO_BROADCAST;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_SNDBUF;

import io.tickwire.Setting;
import io.tickwire.Sockets;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.socket.FragmentSwitch;
import io.tickwire.internal.socket.GroupMemberships;
import io.tickwire.internal.socket.PolledSocket;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;

/** A port on one {@code DatagramChannel} or several: see {@link PortBindings}. */
final class PortableSocket implements Socket {
    private static final boolean DUAL_STACK_COVERS_IPV4 = coversIpv4OnDualStack(Runtime.version());

    private final PortableNetwork network;
    private final Receiver receiver;
    private final boolean server;
    private final Binding main;
    private final boolean wildcardServer;
    private final PortBindings bindings;
    private final List<Binding> forGroups = new ArrayList<>();
    private final GroupMemberships groups;
    private final InetSocketAddress localAddress;
    private boolean refused;

    PortableSocket(PortableNetwork network, InetSocketAddress address, boolean server, Receiver receiver)
            throws IOException {
        this.network = network;
        this.receiver = receiver;
        this.server = server;
        wildcardServer = server && address.getAddress().isAnyLocalAddress();
        bindings = new PortBindings(network, address, wildcardServer, Binding::new);
        main = bindings.main;
        localAddress = new InetSocketAddress(address.getAddress(), main.port);
        groups = new GroupMemberships(main.channel::join, this::bindForGroup, network.log);
        if (wildcardServer) {
            network.wildcardServers.add(bindings);
        }
    }

    @Override
    public InetSocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public boolean send(Route route, UnsafeBuffer buffer, int offset, int length) {
        if (!main.open) {
            return false;
        }
        Binding binding = bindings.bindingFor(route.local);
        if (binding.fragments.isWrongFor(route, length)) {
            binding.fragments.flip();
        }
        // A connected channel may fail a send with an ICMP error about an earlier datagram, so a send is tried twice.
        for (boolean mayRetry = true; ; mayRetry = false) {
            try {
                ByteBuffer outgoing = network.outgoing.clear().limit(length);
                buffer.getBytes(offset, outgoing, 0, length);
                if (network.calls.send(binding.channel, outgoing, route.remote.toSocketAddress()) == length) {
                    return true;
                }
                network.errors.sendBufferFull();
                return false;
            } catch (IOException | IllegalArgumentException | AlreadyConnectedException e) {
                boolean tooLarge = ChannelErrors.isTooLarge(e);
                if (!tooLarge && !noteRefusal(e)) {
                    network.errors.sendFailed(e);
                    disconnect();
                    return false;
                }
                if (!mayRetry || !binding.channel.isConnected()) {
                    if (tooLarge) {
                        network.errors.sendTooLarge();
                    }
                    return true;
                }
            }
        }
    }

    @Override
    public boolean canForbidFragments(Address peer) {
        return main.fragments.works() && (!peer.isIpv4() || main.ipv4Only || DUAL_STACK_COVERS_IPV4);
    }

    /**
     * Tells whether don't-fragment on a dual-stack socket also holds for IPv4. The JDK does not promise that, but these
     * versions are known to set both options on Linux.
     */
    private static boolean coversIpv4OnDualStack(Runtime.Version jdk) {
        return System.getProperty("os.name").equals("Linux")
                && (jdk.feature() >= 25 || (jdk.feature() == 21 && jdk.update() >= 10));
    }

    /** A connected socket spares the kernel a look-up of the route for each datagram. */
    @Override
    public Optional<String> connect(InetSocketAddress peer) {
        disconnect();
        refused = false;
        try {
            main.channel.connect(peer);
            return Optional.empty();
        } catch (IOException | IllegalArgumentException e) { // The latter: an IPv6 peer of an IPv4 socket.
            return Optional.of(ChannelErrors.describe(e));
        }
    }

    @Override
    public void disconnect() {
        try {
            if (main.open && main.channel.isConnected()) {
                main.channel.disconnect();
            }
        } catch (IOException e) {
            network.log.warn(
                    "cannot disconnect a socket from its addresses, so it cannot follow a change of network", e);
        }
    }

    @Override
    public boolean takeRefusal() {
        boolean result = refused;
        refused = false;
        return result;
    }

    /** Tells whether an error says that the connected peer's port is closed. */
    private boolean noteRefusal(Exception e) {
        if (!(e instanceof PortUnreachableException) || !main.channel.isConnected()) {
            return false;
        }
        refused = true;
        network.errors.portUnreachable();
        return true;
    }

    @Override
    public void enableBroadcast() throws IOException {
        main.channel.setOption(SO_BROADCAST, true);
    }

    @Override
    public void joinGroup(InetAddress group) throws IOException {
        groups.join(group, localAddress.getAddress());
    }

    private GroupMemberships.Member bindForGroup(InetAddress group) throws IOException {
        main.channel.setOption(SO_REUSEADDR, true);
        try {
            Binding binding = new Binding(new InetSocketAddress(group, main.port), true);
            forGroups.add(binding);
            return binding.channel::join;
        } finally {
            main.channel.setOption(SO_REUSEADDR, false);
        }
    }

    @Override
    public void close() {
        network.wildcardServers.remove(bindings);
        forGroups.forEach(Binding::close);
        bindings.close();
    }

    /** One channel of the socket. */
    final class Binding extends PolledSocket {
        final DatagramChannel channel;
        final Address local = new Address();
        final int port;
        private final boolean ipv4Only;
        private final FragmentSwitch fragments;
        private final OverflowWatch overflows;

        Binding(InetSocketAddress address, boolean shared) throws IOException {
            InetAddress ip = address.getAddress();
            channel = ip instanceof Inet4Address && !ip.isAnyLocalAddress()
                    ? DatagramChannel.open(StandardProtocolFamily.INET)
                    : DatagramChannel.open();
            try {
                channel.configureBlocking(false);
                channel.setOption(SO_REUSEADDR, shared);
                network.calls.bind(channel, address);
                size(SO_RCVBUF, Sockets.RECEIVE_BUFFER_BYTES);
                size(SO_SNDBUF, Sockets.SEND_BUFFER_BYTES);
                InetSocketAddress bound = (InetSocketAddress) channel.getLocalAddress();
                port = bound.getPort();
                ipv4Only = bound.getAddress() instanceof Inet4Address;
                fragments = new FragmentSwitch(dontFragmentOption());
                overflows = new OverflowWatch(
                        channel, ipv4Only, channel.getOption(SO_RCVBUF), network.errors, network.systemQueries);
                if (!ip.isAnyLocalAddress()) {
                    local.set(new InetSocketAddress(ip, port));
                }
                network.add(this);
            } catch (IOException | RuntimeException e) {
                close();
                throw e;
            }
        }

        /** The JDK has the option from version 19, so it is looked up by name. */
        @SuppressWarnings("unchecked") // Its type is documented as Boolean.
        private FragmentSwitch.Option dontFragmentOption() {
            for (SocketOption<?> option : channel.supportedOptions()) {
                if (option.name().equals("IP_DONTFRAGMENT")) {
                    return on -> trySet((SocketOption<Boolean>) option, on);
                }
            }
            return on -> false;
        }

        private boolean trySet(SocketOption<Boolean> option, boolean value) {
            try {
                channel.setOption(option, value);
                return true;
            } catch (IOException | UnsupportedOperationException e) {
                return false;
            }
        }

        /** Linux caps a buffer silently; the BSDs refuse it, so ask for less until it fits. */
        private void size(SocketOption<Integer> option, Setting<Integer> setting) throws IOException {
            for (int bytes = network.settings.get(setting); ; bytes /= 2) {
                try {
                    channel.setOption(option, bytes);
                    break;
                } catch (SocketException tooLarge) {
                    if (bytes <= channel.getOption(option)) {
                        break;
                    }
                }
            }
            network.checkBuffer(setting, channel.getOption(option), server);
        }

        @Override
        public int read(int limit) {
            int count = 0;
            while (count < limit && open && readOne()) {
                count++;
            }
            return count;
        }

        private boolean readOne() {
            SocketAddress sender;
            try {
                sender = network.calls.receive(channel, network.incoming.clear());
            } catch (IOException e) {
                if (ChannelErrors.isTooLarge(e)) { // A router's ICMP error about an earlier datagram.
                    network.errors.sendTooLarge();
                } else if (!noteRefusal(e)) {
                    network.readFailed(e);
                    disconnect();
                }
                sender = null;
            }
            if (sender == null) {
                empty = true;
                return false;
            }
            network.readSucceeded();
            Datagram datagram = network.datagram;
            datagram.arrivalNs = System.nanoTime();
            datagram.stamp = Datagram.Stamp.READ;
            datagram.afterEmptySocket = empty;
            overflows.onRead(network.incoming.position(), empty, datagram.arrivalNs);
            empty = false;
            if (wildcardServer && local.port() == 0) {
                // The sender may have dialled an address that the host has just gained.
                network.checkAddresses(datagram.arrivalNs);
            }
            datagram.buffer.wrap(network.incomingBytes, 0, network.incoming.position());
            datagram.route.socket(PortableSocket.this);
            datagram.route.remote.set((InetSocketAddress) sender);
            datagram.route.local.set(local);
            receiver.onDatagram(datagram);
            return true;
        }

        @Override
        public void close() {
            network.remove(this);
            CloseHelper.quietClose(channel);
            if (watched) {
                network.keyCancelled();
            }
        }
    }
}
