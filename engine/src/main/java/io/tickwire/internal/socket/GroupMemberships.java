package io.tickwire.internal.socket;

import io.tickwire.internal.support.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The multicast groups of one port, joined on every interface. Linux allows a socket 20 memberships, one for each group
 * and interface, so the rest go to further sockets on the same port.
 */
public final class GroupMemberships {
    /** A socket that can hold memberships. */
    public interface Member {
        void join(InetAddress group, NetworkInterface device) throws IOException;
    }

    /** Binds a further socket to the port and to the group's address, so that it takes no other traffic. */
    public interface Overflow {
        Member bind(InetAddress group) throws IOException;
    }

    private record Membership(InetAddress group, int deviceIndex) {}

    private final Set<Membership> joined = new HashSet<>();
    private final Member main;
    private final Overflow overflow;
    private final Log log;

    public GroupMemberships(Member main, Overflow overflow, Log log) {
        this.main = main;
        this.overflow = overflow;
        this.log = log;
    }

    /** Warns of the interfaces that could not join, and fails if none could. */
    public void join(InetAddress group, InetAddress boundTo) throws IOException {
        List<NetworkInterface> devices = Interfaces.forMulticast(group);
        List<String> failures = new ArrayList<>();
        Member member = main;
        for (NetworkInterface device : devices) {
            Membership membership = new Membership(group, device.getIndex());
            try {
                if (!joined.contains(membership)) {
                    member = joinOrOverflow(member, group, device, boundTo.isAnyLocalAddress());
                    joined.add(membership);
                }
            } catch (IOException | IllegalArgumentException e) {
                failures.add(device.getName() + " (" + e.getMessage() + ")");
            }
        }
        String problem = "cannot join " + group.getHostAddress()
                + (devices.isEmpty()
                        ? ": no interface is up with multicast and such an address"
                        : " on " + String.join(", ", failures));
        if (failures.size() == devices.size()) {
            throw new SocketException(problem);
        } else if (!failures.isEmpty()) {
            log.warn(problem, null);
        }
    }

    /** A port that is bound to one address gets no further sockets, which would open it to other networks. */
    private Member joinOrOverflow(Member member, InetAddress group, NetworkInterface device, boolean mayOverflow)
            throws IOException {
        try {
            member.join(group, device);
            return member;
        } catch (IOException full) {
            if (!mayOverflow) {
                throw full;
            }
            Member further = overflow.bind(group);
            further.join(group, device);
            return further;
        }
    }
}
