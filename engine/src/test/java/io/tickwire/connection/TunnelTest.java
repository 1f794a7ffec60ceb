package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.PROTOCOL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Key;
import io.tickwire.Sockets;
import io.tickwire.Ticket;
import io.tickwire.Tunnel;
import io.tickwire.TunnelKey;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.tunnel.TunnelAcceptor;
import io.tickwire.internal.tunnel.TunnelAcceptor.Event;
import io.tickwire.internal.tunnel.TunnelFrame;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** A server that dials out to a relay, which is the gateway's own end of the tunnel on a simulated socket. */
class TunnelTest {
    private static final TunnelKey KEY = TunnelKey.generate();
    private static final int PORT = 7777;

    private final Simulation sim = Simulation.withSeed(3).name("relay.example", "10.0.0.9", "10.0.0.1");
    private final SimHost cloud = sim.host("10.0.0.1");
    private final RawSocket port = cloud.rawSocket(PORT).onDatagram(this::relay);
    private final SimHost home = sim.host("10.0.5.1").bothWays(link -> link.delay(ofMillis(10)));
    private final SimHost away = sim.host("10.0.1.1").bothWays(link -> link.delay(ofMillis(15)));
    private final List<Event> events = new ArrayList<>();
    private final List<SimDatagram> fromServer = new ArrayList<>();
    private final List<SimDatagram> toServer = new ArrayList<>();
    private TunnelAcceptor acceptor = newAcceptor();

    @Test
    void shouldShowTheServerThePlayersAddressAndHideItsOwn() {
        Side server = server(home, KEY, port.address());
        List<InetSocketAddress> senders = new ArrayList<>();
        away.downlink().tap(datagram -> senders.add(datagram.from()));
        Side player = join(server);
        server.flood(ORDERED, 200, 5000);
        sim.runUntil(() -> player.received.size() == 200, ofSeconds(10));

        assertThat(server.connection.remoteAddress())
                .isEqualTo(away.address(player.connection.localAddress().getPort()));
        assertThat(senders).containsOnly(port.address());
        assertThat(sim.warnings()).isEmpty();
    }

    @Test
    void shouldRefuseEveryReplayedFrameAndEveryOneWithAChangedByte() {
        home.downlink().tap(datagram -> toServer.add(datagram.copy()));
        Side server = server(home, KEY, port.address());
        Side player = join(server);
        player.send(ORDERED, 0, 20);
        sim.runUntil(() -> server.received.size() == 1, ofSeconds(1));
        List<SimDatagram> recorded = List.copyOf(toServer);
        long hellos = count(server, "handshake_hellos");

        int changes = 0;
        for (SimDatagram datagram : recorded) {
            port.send(datagram.to(), datagram.toBytes());
            for (int at = 0; at < datagram.length(); at++, changes++) {
                byte[] changed = datagram.toBytes();
                changed[at] ^= 1;
                port.send(datagram.to(), changed);
            }
            port.send(datagram.to(), Arrays.copyOf(datagram.toBytes(), datagram.length() - 1));
            sim.runFor(ofMillis(20));
        }

        assertThat(count(server, "tunnel_replayed")).isEqualTo(recorded.size());
        assertThat(count(server, "tunnel_forged")).isEqualTo(changes + recorded.size());
        assertThat(count(server, "handshake_hellos")).isEqualTo(hellos);
        assertThat(count(server, "dropped_replayed")).isZero();
    }

    @Test
    void shouldLetNoRecordingOpenOrMoveTheTunnelEvenAfterTheGatewayRestarts() {
        home.uplink().tap(datagram -> fromServer.add(datagram.copy()));
        Side server = server(home, KEY, port.address());
        join(server);
        List<SimDatagram> recorded = List.copyOf(fromServer);
        InetSocketAddress serverAddress = recorded.get(0).from();
        home.crash();
        sim.runFor(ofSeconds(4));

        for (TunnelAcceptor gateway : List.of(acceptor, newAcceptor())) {
            for (InetSocketAddress from : List.of(serverAddress, away.address(9))) {
                for (SimDatagram datagram : recorded) {
                    Event event =
                            gateway.onDatagram(new UnsafeBuffer(datagram.toBytes()), Address.of(from), sim.nowNs());
                    assertThat(event)
                            .isIn(
                                    datagram.toBytes()[0] == (byte) 0xE0
                                            ? List.of(Event.HANDLED)
                                            : List.of(Event.REPLAYED, Event.FORGED));
                }
            }
            assertThat(gateway.isOpen(sim.nowNs())).isFalse();
        }
    }

    @Test
    void shouldTakeNoFrameOfAnEarlierTunnelOrOfItsOwnDirection() {
        home.downlink().tap(datagram -> toServer.add(datagram.copy()));
        home.uplink().tap(datagram -> fromServer.add(datagram.copy()));
        Side server = server(home, KEY, port.address());
        join(server);
        List<SimDatagram> recorded = new ArrayList<>(toServer);
        acceptor = newAcceptor();
        sim.runUntil(() -> count(server, "tunnels_opened") == 2, ofSeconds(5));
        sim.runFor(ofSeconds(1));
        recorded.addAll(fromServer);

        recorded.forEach(datagram -> port.send(acceptor.server().toSocketAddress(), datagram.toBytes()));
        sim.runFor(ofMillis(50));

        assertThat(count(server, "tunnel_forged") + count(server, "tunnel_replayed"))
                .isEqualTo(recorded.size());
    }

    @Test
    void shouldKeepPlayersThroughLossANewNatPortAndAGatewaysRestart() {
        home.bothWays(link -> link.loss(0.2).duplicate(0.05));
        Side server = server(home, KEY, port.address());
        Side player = join(server);
        player.tick(ORDERED, Pair.TICK, 40);
        sim.after(ofSeconds(1), home::rebindPorts);
        sim.after(ofSeconds(3), () -> acceptor = newAcceptor());

        sim.runUntil(() -> server.received.size() >= 600, ofSeconds(12));

        assertThat(count(server, "tunnels_opened")).isEqualTo(2);
        assertThat(player.closes).isEmpty();
    }

    @Test
    void shouldKeepThePortForTheFirstServerUntilItLeaves() {
        Side first = server(home, KEY, port.address());
        sim.runFor(ofSeconds(1));
        Side second = server(away, KEY, port.address());
        sim.runFor(ofSeconds(10));
        assertThat(events).contains(Event.TAKEN).containsOnlyOnce(Event.OPENED);

        first.polling = false;
        first.endpoint.close();

        sim.runUntil(() -> count(second, "tunnels_opened") == 1, ofMillis(500));
    }

    @Test
    void shouldWarnOfAWrongKeyAndGetNoAnswer() {
        server(home, TunnelKey.generate(), port.address());
        sim.runFor(ofSeconds(4));

        assertThat(events).containsOnly(Event.FORGED);
        assertThat(home.downlink().offered().datagrams()).isZero();
        assertThat(sim.warnings()).singleElement().asString().contains("no tunnel to the gateway", "tunnel key");
    }

    @Test
    void shouldTryTheNamesNextAddress() {
        server(home, KEY, InetSocketAddress.createUnresolved("relay.example", PORT));

        sim.runUntil(() -> Collections.frequency(events, Event.OPENED) == 1, ofSeconds(4));
    }

    private Side server(SimHost host, TunnelKey key, InetSocketAddress relay) {
        return new Side(
                sim,
                host,
                host.builder(PROTOCOL)
                        .key(Key.insecureFromSeed(1))
                        .set(Sockets.TUNNELS, List.of(new Tunnel(relay, key)))
                        .listen(1));
    }

    private Side join(Side server) {
        Side player = new Side(sim, away, away.builder(PROTOCOL).open());
        player.endpoint.connect(Ticket.trustingAnyServer(port.address()));
        sim.runUntil(() -> player.opens == 1 && server.opens == 1, ofSeconds(5));
        return player;
    }

    private static long count(Side side, String counter) {
        return side.endpoint.counters().get(counter);
    }

    private TunnelAcceptor newAcceptor() {
        return new TunnelAcceptor(KEY, sim.random(), (to, datagram, length) -> {
            byte[] bytes = new byte[length];
            datagram.getBytes(0, bytes);
            port.send(to.toSocketAddress(), bytes);
        });
    }

    private void relay(SimDatagram datagram) {
        byte[] bytes = datagram.toBytes();
        if (TunnelFrame.isTunnels(bytes[0])) {
            Event event = acceptor.onDatagram(new UnsafeBuffer(bytes), Address.of(datagram.from()), sim.nowNs());
            events.add(event);
            if (event == Event.FOR_PLAYER) {
                Address player = new Address();
                TunnelFrame.readPlayer(new UnsafeBuffer(bytes), player);
                port.send(
                        player.toSocketAddress(),
                        Arrays.copyOfRange(bytes, TunnelFrame.HEADER_BYTES, bytes.length - 16));
            }
        } else if (acceptor.isOpen(sim.nowNs()) && bytes.length <= TunnelFrame.MAX_PAYLOAD_BYTES) {
            UnsafeBuffer frame = new UnsafeBuffer(new byte[bytes.length + TunnelFrame.OVERHEAD_BYTES]);
            TunnelFrame.writePlayer(frame, Carriage.UDP, Address.of(datagram.from()));
            frame.putBytes(TunnelFrame.HEADER_BYTES, bytes);
            acceptor.seal(frame, bytes.length);
            port.send(acceptor.server().toSocketAddress(), frame.byteArray());
        }
    }
}
