package io.tickwire.internal.socket;

import static java.util.stream.Collectors.groupingBy;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.List;

/** What the machine's network interfaces mean for a socket. */
public final class Interfaces {
    private record Scope(Class<?> family, boolean loopback, int link) {
        static Scope of(InetAddress address) {
            int link = address instanceof Inet6Address ipv6 && ipv6.isLinkLocalAddress() ? ipv6.getScopeId() : 0;
            return new Scope(address.getClass(), address.isLoopbackAddress(), link);
        }
    }

    private Interfaces() {}

    public static List<InetAddress> localAddresses() throws SocketException {
        return NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .distinct()
                .toList();
    }

    /** Returns the addresses that share their scope with another, so that the kernel may answer from the wrong one. */
    public static List<InetAddress> ambiguous(List<InetAddress> addresses) {
        return addresses.stream().collect(groupingBy(Scope::of)).values().stream()
                .filter(scope -> scope.size() > 1)
                .flatMap(List::stream)
                .toList();
    }

    /** Returns the interfaces that can join a group. */
    static List<NetworkInterface> forMulticast(InetAddress group) throws SocketException {
        return NetworkInterface.networkInterfaces()
                .filter(device -> device.inetAddresses().anyMatch(group.getClass()::isInstance) && isUp(device, true))
                .toList();
    }

    /** Returns an address on each link that a broadcast or multicast can reach, with loopback last. */
    static List<InetAddress> sourcesFor(InetAddress target) throws SocketException {
        return NetworkInterface.networkInterfaces()
                .filter(device -> isUp(device, target.isMulticastAddress()))
                .flatMap(NetworkInterface::inetAddresses)
                .filter(target.getClass()::isInstance)
                .filter(address -> !(address instanceof Inet6Address) || address.isLinkLocalAddress())
                .sorted(Comparator.comparing(InetAddress::isLoopbackAddress))
                .toList();
    }

    private static boolean isUp(NetworkInterface device, boolean withMulticast) {
        try {
            return device.isUp() && (!withMulticast || device.supportsMulticast());
        } catch (SocketException removedMeanwhile) {
            return false;
        }
    }
}
