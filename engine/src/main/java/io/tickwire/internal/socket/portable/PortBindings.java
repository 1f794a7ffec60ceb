package io.tickwire.internal.socket.portable;

import static java.net.StandardSocketOptions.SO_REUSEADDR;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.socket.Interfaces;
import io.tickwire.internal.socket.portable.PortableSocket.Binding;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The channels of one port. A reply must leave from the address that was dialled, but NIO cannot tell which that was.
 * So a wildcard server binds a further channel to each address that could be mistaken for another. Its main channel
 * takes the rest, broadcasts and multicasts among them.
 *
 * <p>The port is marked as shared only while a channel is added, so that no other process can bind it.
 */
final class PortBindings {
    /** Opens and binds one channel. */
    interface Binder {
        Binding bind(InetSocketAddress address, boolean shared) throws IOException;
    }

    final Binding main;

    private final PortableNetwork network;
    private final Binder binder;
    private final int port;
    private final List<Binding> specific = new ArrayList<>();

    /** The addresses that could not be bound at the last attempt, and why. */
    private final Map<InetAddress, String> refusals = new HashMap<>();

    PortBindings(PortableNetwork network, InetSocketAddress address, boolean wildcardServer, Binder binder)
            throws IOException {
        this.network = network;
        this.binder = binder;
        Binding first = binder.bind(address, false);
        port = first.port;
        List<InetAddress> wanted = wildcardServer ? ambiguousAddresses() : List.of();
        bindBeside(first, wanted);
        main = wanted.isEmpty() || !specific.isEmpty() ? first : bindWildcardLast(first, address.getAddress(), wanted);
        warnOfRefusalsOtherThan(Set.of());
    }

    Binding bindingFor(Address local) {
        for (int i = 0; i < specific.size(); i++) {
            if (specific.get(i).local.equals(local)) {
                return specific.get(i);
            }
        }
        return main;
    }

    /** Follows the host's present addresses, and tells whether every bind succeeded. */
    boolean update(List<InetAddress> addresses) {
        for (Binding binding : List.copyOf(specific)) {
            if (!addresses.contains(binding.local.toSocketAddress().getAddress())) {
                specific.remove(binding);
                binding.close();
            }
        }
        Set<InetAddress> known = Set.copyOf(refusals.keySet());
        bindBeside(
                main,
                Interfaces.ambiguous(addresses).stream()
                        .filter(ip -> bindingFor(Address.of(new InetSocketAddress(ip, port)))
                                .equals(main))
                        .toList());
        warnOfRefusalsOtherThan(known);
        return refusals.isEmpty();
    }

    void close() {
        specific.forEach(Binding::close);
        main.close();
    }

    private List<InetAddress> ambiguousAddresses() {
        try {
            return Interfaces.ambiguous(Interfaces.localAddresses());
        } catch (IOException e) {
            network.log.warn("cannot list the local addresses, so replies may come from the wrong one", e);
            return List.of();
        }
    }

    private void bindBeside(Binding wildcard, List<InetAddress> addresses) {
        refusals.clear();
        if (!addresses.isEmpty()) {
            share(wildcard, true);
            bindEach(addresses);
            stopSharing(wildcard);
        }
    }

    /**
     * On Windows the JDK binds exclusively, and an exclusive wildcard shuts out every later bind. The other order is
     * allowed there. Should that fail too, the wildcard serves alone.
     */
    private Binding bindWildcardLast(Binding first, InetAddress wildcard, List<InetAddress> addresses)
            throws IOException {
        InetSocketAddress address = new InetSocketAddress(wildcard, port);
        first.close();
        network.releaseClosedPorts();
        refusals.clear();
        bindEach(addresses);
        try {
            Binding last = binder.bind(address, true);
            stopSharing(last);
            return last;
        } catch (IOException e) {
            specific.forEach(Binding::close);
            specific.clear();
            network.releaseClosedPorts();
            addresses.forEach(ip -> refusals.put(ip, ChannelErrors.describe(e)));
            return binder.bind(address, false);
        }
    }

    private void bindEach(List<InetAddress> addresses) {
        for (InetAddress ip : addresses) {
            try {
                specific.add(binder.bind(new InetSocketAddress(ip, port), true));
            } catch (IOException | UnsupportedOperationException | IllegalArgumentException e) {
                refusals.put(ip, ChannelErrors.describe(e));
            }
        }
    }

    private void stopSharing(Binding wildcard) {
        share(wildcard, false);
        specific.forEach(binding -> share(binding, false));
    }

    private void share(Binding binding, boolean shared) {
        try {
            binding.channel.setOption(SO_REUSEADDR, shared);
        } catch (IOException e) {
            network.log.warn("cannot set SO_REUSEADDR to " + shared + " on port " + port, e);
        }
    }

    private void warnOfRefusalsOtherThan(Set<InetAddress> known) {
        refusals.forEach((ip, reason) -> {
            if (!known.contains(ip)) {
                network.log.warn(
                        "cannot bind " + ip.getHostAddress() + " by itself (" + reason + "), so clients that dial it"
                                + " may be answered from another address; to serve them, listen on that address",
                        null);
            }
        });
    }
}
