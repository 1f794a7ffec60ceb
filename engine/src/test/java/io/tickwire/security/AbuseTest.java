package io.tickwire.security;

import static io.tickwire.security.World.KEY;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Endpoint;
import io.tickwire.JoinRequest;
import io.tickwire.Limits;
import io.tickwire.Security;
import io.tickwire.Ticket;
import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AbuseTest {
    private final World world = World.started();

    /** One well-formed packet of every type, at its smallest, and a session datagram for nobody. */
    private static List<byte[]> unprovenPackets() {
        List<byte[]> packets = new ArrayList<>();
        for (PacketType type : PacketType.values()) {
            byte[] packet = {type.code(), HandshakeHeader.VERSION};
            while (PacketType.of(new UnsafeBuffer(packet)) == null) {
                packet = Arrays.copyOf(packet, packet.length + 1);
            }
            packets.add(World.checksummed(packet));
        }
        byte[] otherVersion = World.hello(1);
        otherVersion[1] = 9;
        packets.add(World.checksummed(otherVersion));
        packets.add(World.checksummed(Arrays.copyOf(World.hello(1), 1300)));
        packets.add(World.checksummed(Arrays.copyOf(World.hello(1), 40)));
        packets.add(Arrays.copyOf(new byte[] {(byte) 0xC0, 0, 1, 2, 3}, 13));
        return packets;
    }

    @Test
    void unprovenAddressesGetNoMoreThanTheySentAndLeaveNothingBehind() {
        world.start(builder -> builder.key(KEY).set(Limits.DATAGRAM_BYTES, 1472).set(Security.MAX_HANDSHAKES, 1));
        List<byte[]> packets = unprovenPackets();
        Party client = null;
        for (int i = 0; i < 10_000; i++) {
            for (int port = 1; port <= packets.size(); port++) {
                InetSocketAddress source = new InetSocketAddress("172.16." + i / 250 + "." + (i % 250 + 1), port);
                world.stranger.sendFrom(source, world.address, packets.get(port - 1));
            }
            world.sim.runFor(Duration.ofNanos(200_000));
            client = i == 5000 ? world.dial(world.pinned()) : client;
        }
        assertThat(client.opened).hasSize(1);
        world.sim.runFor(ofSeconds(30));

        Map<InetSocketAddress, Integer> repliedBytes = world.wire.stream()
                .filter(datagram -> datagram.to().getHostString().startsWith("172."))
                .collect(Collectors.toMap(SimDatagram::to, SimDatagram::length, Integer::sum));
        assertThat(repliedBytes).hasSizeGreaterThanOrEqualTo(50_000);
        assertThat(repliedBytes.entrySet())
                .allMatch(
                        reply -> reply.getValue() <= packets.get(reply.getKey().getPort() - 1).length);
        assertThat(world.server.endpoint.connectionCount()).isOne();
        assertThat(world.server.counter("handshake_throttled")).isZero();
        assertThat(world.server.counter("handshake_forged"))
                .as("key agreements that failed")
                .isZero();
    }

    @Test
    void aFloodMakesNoGarbage() {
        Simulation sim = Simulation.withSeed(1);
        SimHost host = sim.host("10.0.0.1");
        Endpoint server = host.builder(World.GAME).key(KEY).listen(7777);
        InetSocketAddress address = host.address(7777);
        RawSocket flooder = sim.host("10.6.6.6").rawSocket(0).onDatagram(reply -> {});
        List<byte[]> packets = unprovenPackets();
        InetSocketAddress source = flooder.address();
        int[] next = {0};
        sim.every(
                Duration.ofNanos(20_000),
                () -> flooder.sendFrom(source, address, packets.get(next[0]++ % packets.size())));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Duration span = ofMillis(200);
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 5 || (least > 0 && round < 20); round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            sim.runFor(span);
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }

        assertThat(server.counters().get("handshake_hellos")).isGreaterThan(10_000);
        assertThat(least).isZero();
    }

    @Test
    void aLanPartyBehindOneAddressJoinsWithTheDefaults() {
        world.start(Endpoint.Builder::plaintext);
        Party party = world.client();
        for (int i = 0; i < 1000; i++) {
            party.endpoint.connect(Ticket.plaintext(world.address));
        }
        world.sim.runUntil(() -> party.opened.size() == 1000, ofSeconds(1));
        assertThat(party.closed).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.9, 10.2.0.1, 10.2.0.1, 10.2.0.2", "fd00::9, fd01::1, fd01::2, fd02::1"})
    void anAddressHoldsOnlyItsShareOfConnections(String serverIp, String first, String neighbour, String elsewhere) {
        SimHost host = world.host(serverIp);
        new Party(
                host,
                host.builder(World.GAME)
                        .key(KEY)
                        .set(Security.MAX_CONNECTIONS_PER_ADDRESS, 1)
                        .listen(7777));
        Map<String, SimHost> hosts = new HashMap<>();
        Function<String, Party> dial = ip -> {
            Party client = world.client(hosts.computeIfAbsent(ip, world::host), builder -> builder);
            client.endpoint.connect(world.pinned().withAddress(host.address(7777)));
            return client;
        };
        Party seated = world.awaitOpen(dial.apply(first));

        assertThat(world.awaitRefusal(dial.apply(neighbour), Cause.SERVER_FULL)).contains("this address");
        world.awaitOpen(dial.apply(elsewhere));
        seated.connection().close("bye");
        world.sim.runFor(ofSeconds(6));
        world.awaitOpen(dial.apply(neighbour));
    }

    @Test
    void handshakesBeyondTheLimitsWaitTheirTurn() {
        world.start(builder ->
                builder.key(KEY).set(Security.MAX_HANDSHAKES, 3).set(Security.MAX_HANDSHAKES_PER_ADDRESS, 2));
        world.server.decide = request -> {};
        List<Party> parties = List.of(world.client(), world.client());
        for (int i = 0; i < parties.size(); i++) {
            for (int j = 0; j < 5; j++) {
                parties.get(i).endpoint.connect(world.pinned());
            }
            world.sim.runFor(ofSeconds(1));
            assertThat(world.server.requests).hasSize(2 + i);
        }
        assertThat(world.server.counter("handshake_throttled")).isPositive();

        world.server.decide = JoinRequest::accept;
        world.server.requests.forEach(JoinRequest::accept);
        world.sim.runFor(ofSeconds(3));
        assertThat(parties).allSatisfy(party -> assertThat(party.opened).hasSize(5));
    }

    @Test
    void anAddressThatChurnsCannotFillTheTableOfJoins() {
        world.start(builder -> builder.plaintext().set(Security.MAX_HANDSHAKES_PER_ADDRESS, 1));
        Ticket ticket = Ticket.plaintext(world.address);
        world.server.decide = request -> request.refuse("no");
        Party churner = world.client();
        var churn = world.sim.every(ofMillis(100), () -> churner.endpoint.connect(ticket));
        world.sim.runFor(ofSeconds(5));
        churn.cancel();
        assertThat(world.server.requests).hasSize(16);

        world.server.decide = JoinRequest::accept;
        world.join(ticket);
        world.sim.runFor(ofSeconds(7));
        assertThat(churner.opened).as("once the old joins are forgotten").isNotEmpty();
    }
}
