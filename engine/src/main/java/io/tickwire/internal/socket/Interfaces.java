package io.tickwire.internal.socket;

import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;

/** What the machine's network interfaces mean for a socket. */
final class Interfaces {
    /** Joins a multicast group on one interface. */
    interface Join {
        void on(NetworkInterface device) throws IOException;
    }

    private record Scope(Class<?> family, boolean loopback, int link) {
        static Scope of(InetAddress address) {
            int link = address instanceof Inet6Address ipv6 && ipv6.isLinkLocalAddress() ? ipv6.getScopeId() : 0;
            return new Scope(address.getClass(), address.isLoopbackAddress(), link);
        }
    }

    private Interfaces() {}

    static List<InetAddress> localAddresses() throws SocketException {
        return NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .distinct()
                .toList();
    }

    /** Returns the addresses that share their scope with another, so that the kernel may answer from the wrong one. */
    static List<InetAddress> ambiguous(List<InetAddress> addresses) {
        return addresses.stream().collect(groupingBy(Scope::of)).values().stream()
                .filter(scope -> scope.size() > 1)
                .flatMap(List::stream)
                .toList();
    }

    /** Joins on every interface that can, and fails only if none could. */
    static void joinEverywhere(InetAddress group, Join join) throws IOException {
        boolean joined = false;
        String reason = "no interface is up with multicast and such an address";
        for (NetworkInterface device : NetworkInterface.networkInterfaces().toList()) {
            try {
                if (device.isUp()
                        && device.supportsMulticast()
                        && device.inetAddresses().anyMatch(group.getClass()::isInstance)) {
                    join.on(device);
                    joined = true;
                }
            } catch (IOException | IllegalArgumentException e) {
                reason = e.getMessage();
            }
        }
        if (!joined) {
            throw new SocketException("cannot join " + group.getHostAddress() + ": " + reason);
        }
    }
}
