package io.tickwire.tools.simulate;

import io.tickwire.codec.session.SessionHeader;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.agrona.concurrent.UnsafeBuffer;

/** Kills the paths of open connections for good, also beyond the storm. Their clients must find others. */
final class DeadPaths implements Activity {
    private final World world;
    private final SimHost serverHost;
    private final List<Predicate<SimDatagram>> inbound = new ArrayList<>();
    private final List<Predicate<SimDatagram>> outbound = new ArrayList<>();

    /** The address at which the server saw each client that was struck. */
    private final Map<End, InetSocketAddress> struck = new LinkedHashMap<>();

    DeadPaths(World world, SimHost serverHost) {
        this.world = world;
        this.serverHost = serverHost;
    }

    @Override
    public void act() {
        world.pickOpenEnd()
                .filter(end ->
                        end.isInPlay() && !world.isServer(end.node) && world.dice.oneIn(2) && !struck.containsKey(end))
                .ifPresent(this::strike);
    }

    private void strike(End client) {
        InetSocketAddress flow = client.peer().connection().remoteAddress();
        struck.put(client, flow);
        if (client.knowsServerName && flow.getAddress() instanceof Inet6Address) {
            world.referee.note(client, "loses IPv6");
            inbound.add(onIpv6WithTheIdOf(flow));
        } else {
            int ways = world.dice.between(1, 3);
            world.referee.note(
                    client,
                    "loses its flow from",
                    flow,
                    List.of("up", "down", "both ways").get(ways - 1));
            inbound.add(datagram -> ways != 2 && datagram.from().equals(flow));
            outbound.add(datagram -> ways != 1 && datagram.to().equals(flow));
        }
        apply();
    }

    /** Follows a connection to every port that it tries, by the id that its flow shows. */
    private static Predicate<SimDatagram> onIpv6WithTheIdOf(InetSocketAddress flow) {
        Set<Integer> ids = new HashSet<>();
        return datagram -> {
            UnsafeBuffer bytes = new UnsafeBuffer(datagram.buffer(), 0, datagram.length());
            if (!(datagram.to().getAddress() instanceof Inet6Address) || !SessionHeader.matches(bytes)) {
                return false;
            }
            if (datagram.from().equals(flow)) {
                ids.add(SessionHeader.connectionId(bytes));
            }
            return ids.contains(SessionHeader.connectionId(bytes));
        };
    }

    @Override
    public Optional<String> unfinished() {
        return struck.keySet().stream()
                .filter(client -> client.isInPlay()
                        && client.peer().connection().remoteAddress().equals(struck.get(client)))
                .findFirst()
                .map(client -> client + " is still on its dead path");
    }

    /** Puts the rules on the server's links, which forget them when they heal. */
    void apply() {
        if (!struck.isEmpty()) {
            serverHost.downlink().dropIf(datagram -> inbound.stream().anyMatch(rule -> rule.test(datagram)));
            serverHost.uplink().dropIf(datagram -> outbound.stream().anyMatch(rule -> rule.test(datagram)));
        }
    }
}
