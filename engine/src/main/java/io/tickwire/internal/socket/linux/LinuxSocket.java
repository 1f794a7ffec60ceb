package io.tickwire.internal.socket.linux;

import io.tickwire.Setting;
import io.tickwire.Sockets;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.socket.FragmentSwitch;
import io.tickwire.internal.socket.GroupMemberships;
import io.tickwire.internal.socket.PolledSocket;
import io.tickwire.internal.socket.linux.Libc.Function;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A UDP socket opened through the C library. It asks for each optional feature, and does without those that are
 * refused.
 */
final class LinuxSocket extends PolledSocket implements Socket {
    static final int TYPE = Abi.SOCK_DGRAM | Abi.SOCK_NONBLOCK | Abi.SOCK_CLOEXEC;

    /** Where the length of an in-and-out argument lies in the scratch memory, after the value. */
    private static final int LENGTH_OFFSET = 32;

    final int descriptor;
    final int port;
    final boolean ipv6;
    final Receiver receiver;

    /** The bound address, or port 0 for the wildcard. */
    final Address specificAddress = new Address();

    /** Whether each datagram names its local address, both ways. */
    final boolean choosesSource;

    final FragmentSwitch fragments;

    /** Whether the kernel cuts a run into datagrams (GSO). */
    boolean segments;

    /** A slot may hold many merged datagrams. This recent average tells a read how many slots fit its limit. */
    int datagramsPerSlot = 1;

    /**
     * {@link KernelClock#jumps()} when the socket was last empty. If that has moved on, waiting stamps may be wrong.
     */
    int clockJumps;

    long lastWallStampNs;

    /** The kernel's count of datagrams that it dropped at this socket, as last seen. It wraps. */
    int drops;

    private final LinuxNetwork network;
    private final Libc libc;
    private final UnsafeBuffer scratch;
    private final InetSocketAddress localAddress;
    private final Address connectedPeer = new Address();
    private final List<LinuxSocket> forGroups = new ArrayList<>(0);
    private final GroupMemberships groups;
    private boolean connected;
    private boolean refused;

    LinuxSocket(LinuxNetwork network, InetSocketAddress address, boolean server, boolean sharesPort, Receiver receiver)
            throws IOException {
        this.network = network;
        this.receiver = receiver;
        groups = new GroupMemberships(this::join, this::bindForGroup, network.log);
        libc = network.libc;
        scratch = network.scratch;
        clockJumps = network.incoming.clockJumps();
        InetAddress ip = address.getAddress();
        boolean wildcard = ip.isAnyLocalAddress();
        choosesSource = server && wildcard;

        int result = ip instanceof Inet4Address && !wildcard ? -Abi.EAFNOSUPPORT : create(Abi.AF_INET6);
        ipv6 = result != -Abi.EAFNOSUPPORT;
        descriptor = libc.check(ipv6 ? result : create(Abi.AF_INET));
        try {
            configure(server);
            if (sharesPort) {
                libc.check(set(Abi.SOL_SOCKET, Abi.SO_REUSEADDR, 1));
            }
            port = bind(address);
        } catch (IOException e) {
            libc.close(descriptor);
            throw e;
        }
        fragments = new FragmentSwitch(this::setDontFragment);
        localAddress = new InetSocketAddress(ip, port);
        if (!wildcard) {
            specificAddress.set(localAddress);
        }
    }

    @Override
    public InetSocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public boolean send(Route route, UnsafeBuffer buffer, int offset, int length) {
        return open && network.outgoing.add(this, route, buffer, offset, length);
    }

    @Override
    public int read(int limit) {
        return network.incoming.read(this, limit);
    }

    @Override
    public boolean canForbidFragments(Address peer) {
        return fragments.works();
    }

    /** In PROBE mode the kernel ignores the path MTU that ICMP has taught it, which may be stale or forged. */
    private boolean setDontFragment(boolean on) {
        int mode6 = on ? Abi.IPV6_PMTUDISC_PROBE : Abi.IPV6_PMTUDISC_WANT;
        // The IPv4 option also governs the IPv4 peers of a dual-stack socket.
        return set(Abi.SOL_IP, Abi.IP_MTU_DISCOVER, on ? Abi.IP_PMTUDISC_PROBE : Abi.IP_PMTUDISC_WANT) == 0
                && (!ipv6
                        || (set(Abi.SOL_IPV6, Abi.IPV6_MTU_DISCOVER, mode6) == 0
                                && set(Abi.SOL_IPV6, Abi.IPV6_DONTFRAG, on ? 1 : 0) == 0));
    }

    @Override
    public Optional<String> connect(InetSocketAddress peer) {
        disconnect(); // A second connect would keep the source address of the first.
        refused = false;
        connectedPeer.set(peer);
        int result = open ? connect(SocketAddresses.write(scratch, 0, connectedPeer, ipv6)) : -Abi.EBADF;
        connected = result == 0;
        return connected
                ? Optional.empty()
                : Optional.of(String.valueOf(libc.failure(result).getMessage()));
    }

    @Override
    public boolean takeRefusal() {
        boolean result = refused;
        refused = false;
        return result;
    }

    /** Takes a failed read, or an ICMP error about an earlier datagram. */
    void onError(int result) {
        if (result == -Abi.ECONNREFUSED) {
            refused = true;
            network.errors.portUnreachable();
        } else if (result == -Abi.EMSGSIZE) {
            network.errors.sendTooLarge();
        } else {
            network.readFailed(libc.failure(result));
            disconnect();
        }
    }

    /** Acts on an error that the last send or receive took from the socket in passing, and tells if there was one. */
    boolean checkPendingError() {
        int error = libc.takePendingError();
        if (error != 0) {
            onError(error);
        }
        return error != 0;
    }

    /** Tells whether datagrams to this peer may leave without its address, and so without a look-up of the route. */
    boolean isConnectedTo(Address peer) {
        return connected && connectedPeer.equals(peer);
    }

    @Override
    public void disconnect() {
        if (connected && open) {
            connected = false;
            scratch.putShort(Abi.SIN_FAMILY, (short) Abi.AF_UNSPEC);
            connect(Abi.SIN_BYTES);
            // The kernel takes back a port that it chose. If that is taken by now, the next send gets another.
            tryBind(localAddress);
        }
    }

    private int connect(int nameBytes) {
        return libc.call(Function.CONNECT, descriptor, scratch.addressOffset(), nameBytes);
    }

    @Override
    public void enableBroadcast() throws IOException {
        requireOpen();
        libc.check(set(Abi.SOL_SOCKET, Abi.SO_BROADCAST, 1));
    }

    @Override
    public void joinGroup(InetAddress group) throws IOException {
        requireOpen();
        groups.join(group, localAddress.getAddress());
    }

    private void join(InetAddress group, NetworkInterface device) throws IOException {
        scratch.setMemory(0, Abi.MREQ6_BYTES, (byte) 0);
        scratch.putBytes(0, group.getAddress());
        if (group instanceof Inet4Address) {
            scratch.putInt(Abi.MREQ_INTERFACE, device.getIndex());
            libc.check(setFromScratch(Abi.SOL_IP, Abi.IP_ADD_MEMBERSHIP, Abi.MREQ_BYTES));
        } else {
            scratch.putInt(Abi.MREQ6_INTERFACE, device.getIndex());
            libc.check(setFromScratch(Abi.SOL_IPV6, Abi.IPV6_ADD_MEMBERSHIP, Abi.MREQ6_BYTES));
        }
    }

    /** What the further socket receives is answered through this one, from an address that the kernel picks. */
    private GroupMemberships.Member bindForGroup(InetAddress group) throws IOException {
        libc.check(set(Abi.SOL_SOCKET, Abi.SO_REUSEADDR, 1));
        try {
            LinuxSocket further = network.bind(new InetSocketAddress(group, port), false, true, datagram -> {
                datagram.route.socket(this);
                datagram.route.local.set(specificAddress);
                receiver.onDatagram(datagram);
            });
            forGroups.add(further);
            return further::join;
        } finally {
            set(Abi.SOL_SOCKET, Abi.SO_REUSEADDR, 0);
        }
    }

    @Override
    public void close() {
        if (open) {
            forGroups.forEach(LinuxSocket::close);
            network.forget(this);
            libc.close(descriptor);
        }
    }

    /** A closed descriptor's number may already be another file's. */
    private void requireOpen() throws SocketException {
        if (!open) {
            throw new SocketException("the socket is closed");
        }
    }

    private int create(int family) {
        return libc.call(Function.SOCKET, family, TYPE, 0);
    }

    private void configure(boolean server) throws IOException {
        if (ipv6) {
            libc.check(set(Abi.SOL_IPV6, Abi.IPV6_V6ONLY, 0));
            set(Abi.SOL_IPV6, Abi.IPV6_MULTICAST_ALL, 0);
        }
        set(Abi.SOL_IP, Abi.IP_MULTICAST_ALL, 0); // Hear only the groups that this socket joined, as the JDK does.
        if (choosesSource) {
            boolean hidden = set(Abi.SOL_IP, Abi.IP_PKTINFO, 1) < 0 || !network.features.choosesSource();
            if ((ipv6 && set(Abi.SOL_IPV6, Abi.IPV6_RECVPKTINFO, 1) < 0) || hidden) {
                network.log.warn(
                        "the kernel hides destination addresses, so replies may come from the wrong one", null);
            }
        }
        set(Abi.SOL_SOCKET, Abi.SO_TIMESTAMPNS, 1);
        set(Abi.SOL_UDP, Abi.UDP_GRO, 1);
        set(Abi.SOL_SOCKET, Abi.SO_RXQ_OVFL, 1);
        // A kernel without GSO ignores the control message, and would send a whole run as one datagram.
        segments = network.features.segments() && set(Abi.SOL_UDP, Abi.UDP_SEGMENT, 0) == 0;
        size(Abi.SO_RCVBUF, Sockets.RECEIVE_BUFFER_BYTES, server);
        size(Abi.SO_SNDBUF, Sockets.SEND_BUFFER_BYTES, server);
    }

    /** The kernel reports twice what it granted, the other half being for its bookkeeping: see socket(7). */
    private void size(int option, Setting<Integer> setting, boolean server) throws IOException {
        set(Abi.SOL_SOCKET, option, network.settings.get(setting));
        scratch.putInt(LENGTH_OFFSET, Integer.BYTES);
        long value = scratch.addressOffset();
        libc.check(libc.call(Function.GETSOCKOPT, descriptor, Abi.SOL_SOCKET, option, value, value + LENGTH_OFFSET));
        network.checkBuffer(setting, scratch.getInt(0) / 2, server);
    }

    private int bind(InetSocketAddress requested) throws IOException {
        libc.check(tryBind(requested));
        long name = scratch.addressOffset();
        scratch.putInt(LENGTH_OFFSET, Abi.SIN6_BYTES);
        libc.check(libc.call(Function.GETSOCKNAME, descriptor, name, name + LENGTH_OFFSET));
        Address bound = new Address();
        SocketAddresses.read(scratch, 0, bound);
        return bound.port();
    }

    private int tryBind(InetSocketAddress requested) {
        Address address = Address.of(requested);
        if (requested.getAddress().isAnyLocalAddress()) {
            if (ipv6) {
                address.set(0, 0, address.port(), 0);
            } else {
                address.setIpv4(0, address.port());
            }
        }
        int nameBytes = SocketAddresses.write(scratch, 0, address, ipv6);
        return libc.call(Function.BIND, descriptor, scratch.addressOffset(), nameBytes);
    }

    private int set(int level, int option, int value) {
        scratch.putInt(0, value);
        return setFromScratch(level, option, Integer.BYTES);
    }

    private int setFromScratch(int level, int option, int length) {
        return libc.call(Function.SETSOCKOPT, descriptor, level, option, scratch.addressOffset(), length);
    }
}
