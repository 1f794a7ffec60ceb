package io.tickwire.sim;

import io.tickwire.internal.host.Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Carries datagrams from uplinks to downlinks without delay, copies broadcasts to all hosts, and resolves names. */
final class Fabric {
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
    private static final Pattern LITERAL = Pattern.compile(OCTET + "(\\." + OCTET + "){3}|[0-9a-fA-F]*:[0-9a-fA-F:.]+");

    final PooledDatagram.Pool pool = new PooledDatagram.Pool();

    /** Real sockets hand agents off-heap memory, so each datagram is copied here before an agent reads it. */
    final UnsafeBuffer readBuffer = new UnsafeBuffer(ByteBuffer.allocateDirect(PooledDatagram.MAX_BYTES));

    private final List<SimHost> hosts = new ArrayList<>();
    private final Map<Address, SimHost> byIp = new HashMap<>();
    private final Map<String, Supplier<List<InetAddress>>> byName = new HashMap<>();
    private final Address key = new Address();

    /** Parses a literal, and never asks the real name service. */
    static Address parse(String ip) {
        String problem = "\"" + ip + "\" is not an IPv4 or IPv6 address";
        if (!LITERAL.matcher(ip).matches()) {
            throw new IllegalArgumentException(problem);
        }
        try {
            return Address.of(new InetSocketAddress(InetAddress.getByName(ip), 0));
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(problem, e);
        }
    }

    static List<Address> parseAll(String... ips) {
        if (ips.length == 0) {
            throw new IllegalArgumentException("at least one address is needed");
        }
        return Stream.of(ips).map(Fabric::parse).toList();
    }

    /** Hosts have no netmask, so every IPv4 subnet is taken to be a /24, whose broadcast address ends in 255. */
    static boolean isBroadcast(Address address) {
        return address.isIpv4() && (address.low() & 0xFF) == 0xFF;
    }

    static boolean isMulticast(Address address) {
        return address.isIpv4() ? (int) address.low() >>> 28 == 0xE : address.high() >>> 56 == 0xFF;
    }

    @Nullable
    SimHost find(Address address) {
        key.set(address.high(), address.low(), 0, 0);
        return byIp.get(key);
    }

    /** Refuses a multicast address, and one that a host other than {@code owner} has. */
    Address requireFree(Address ip, @Nullable SimHost owner) {
        SimHost holder = find(ip);
        if (isMulticast(ip) || (holder != null && !holder.equals(owner))) {
            throw new IllegalArgumentException(ip.toSocketAddress().getHostString() + " is not free for a host");
        }
        return ip;
    }

    void attach(SimHost host) {
        hosts.add(host);
        routeTo(host);
    }

    /** Routes a host's present addresses to it, and no longer those that it gave up. */
    void readdress(SimHost host) {
        byIp.values().removeIf(host::equals);
        routeTo(host);
    }

    private void routeTo(SimHost host) {
        host.addresses.ips().forEach(ip -> byIp.put(ip, host));
    }

    void name(String name, Supplier<List<InetAddress>> addresses) {
        byName.put(name.toLowerCase(Locale.ROOT), addresses);
    }

    List<InetAddress> resolve(String name) throws UnknownHostException {
        Supplier<List<InetAddress>> addresses = byName.get(name.toLowerCase(Locale.ROOT));
        if (addresses != null) {
            return addresses.get();
        }
        try {
            return List.of(parse(name).toSocketAddress().getAddress());
        } catch (IllegalArgumentException notLiteral) {
            throw new UnknownHostException("unknown host " + name);
        }
    }

    void route(PooledDatagram packet) {
        SimHost host = find(packet.destination);
        if (host != null && !host.addresses.isDead(packet.destination)) {
            host.downlink().offer(packet);
            return;
        }
        if (host == null && (isBroadcast(packet.destination) || isMulticast(packet.destination))) {
            for (int i = 0; i < hosts.size(); i++) {
                if (hears(hosts.get(i), packet.destination)) {
                    hosts.get(i).downlink().offer(packet.duplicate());
                }
            }
        }
        packet.release();
    }

    private static boolean hears(SimHost host, Address group) {
        return isMulticast(group) ? host.ports.hasJoined(group) : host.addresses.hearsBroadcast(group);
    }
}
