package io.tickwire.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.support.Count;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class HostAddressesTest {
    private static final Channel CHAT = Channel.reliable("chat");
    private static final Protocol GAME = Protocol.of("addresses/1", CHAT);

    private final Simulation sim = Simulation.withSeed(1);
    private final SimHost cloud = sim.host("10.0.0.1").addresses("10.0.0.1", "fd00::1", "10.0.5.1");
    private final SimHost home = sim.host("10.0.0.2");

    @Test
    void shouldResolveANameToSeveralAddressesInOrder() throws IOException {
        sim.name("Eu.example", "fd00::dead", "10.0.0.1");
        Host host = cloud.named("us.example").newHost();
        assertThat(host.resolve("eu.example")).containsExactly(ip("fd00::dead"), ip("10.0.0.1"));
        assertThat(host.resolve("us.example")).containsExactly(ip("10.0.0.1"), ip("fd00::1"), ip("10.0.5.1"));
        assertThatThrownBy(() -> sim.name("none.example")).hasMessageContaining("at least one address");
    }

    @Test
    void shouldAnswerFromTheAddressThatWasDialled() throws IOException {
        new EchoDuty(cloud, 7);
        RawSocket player = home.addresses("10.0.0.2", "fd00::2").rawSocket(0);
        List<InetSocketAddress> dialled = List.of(at("10.0.5.1"), at("fd00::1"), at("10.0.0.1"));
        dialled.forEach(to -> player.send(to, new byte[1]));
        sim.runFor(ofMillis(1));
        assertThat(player.received()).extracting(SimDatagram::from).isEqualTo(dialled);
        assertThat(player.received())
                .extracting(datagram -> datagram.to().getAddress())
                .containsExactly(ip("10.0.0.2"), ip("fd00::2"), ip("10.0.0.2"));
    }

    @Test
    void shouldHearOnlyTheAddressThatItIsBoundTo() throws IOException {
        try (Endpoint server = cloud.builder(GAME).plaintext().listen(at("10.0.5.1"));
                Endpoint client = home.builder(GAME).open()) {
            cloud.afterEachStep(() -> server.poll((player, message) -> {}, 100));
            Connection wrong = client.connect(Ticket.plaintext(at("10.0.0.1")));
            Connection right = client.connect(Ticket.plaintext(at("10.0.5.1")));
            List<InetSocketAddress> answered = new ArrayList<>();
            cloud.uplink().tap(datagram -> answered.add(datagram.to()));
            sim.runFor(ofSeconds(1));
            assertThat(List.of(wrong.isOpen(), right.isOpen())).containsExactly(false, true);
            assertThat(answered).containsOnly(answered.get(0));
            assertThat(server.localAddress()).isEqualTo(at("10.0.5.1"));
        }
    }

    @Test
    void shouldFailASendToAFamilyThatItsListedAddressesLack() throws IOException {
        EchoDuty client = new EchoDuty(home, 0);
        assertThat(send(client, "fd00::1")).isTrue();

        home.addresses("fd00::2");
        assertThat(List.of(send(client, "10.0.0.1"), send(client, "fd00::1"))).containsExactly(false, true);
        home.addresses("10.0.0.2");
        assertThat(List.of(send(client, "10.0.0.1"), send(client, "fd00::1"))).containsExactly(true, false);
        assertThat(client.counters.get(Count.SOCKET_SEND_ERRORS)).hasValue(2);
        assertThatThrownBy(() -> home.rawSocket(0).send(at("fd00::1"), new byte[1]))
                .hasMessageContaining("no route");
    }

    @Test
    void shouldRefuseAnotherHostsAddressAndChangeNothing() {
        assertThatThrownBy(() -> home.addresses("10.0.0.3", "fd00::1")).hasMessageContaining("is not free");
        assertThatThrownBy(() -> home.changeRoute("10.0.5.1")).hasMessageContaining("is not free");
        assertThatThrownBy(() -> home.changeRoute("fd00::2")).hasMessageContaining("no IPv6 route");
        assertThat(home.address(7)).isEqualTo(at("10.0.0.2"));
        assertThat(sim.host("10.0.0.3")).isNotSameAs(home);
        assertThat(sim.host("fd00::1")).isSameAs(cloud);
    }

    @Test
    void shouldKeepAConnectedSocketOnTheDeadAddressUntilItIsDisconnected() throws IOException {
        RawSocket server = cloud.rawSocket(7);
        EchoDuty client = new EchoDuty(home, 0);
        int port = client.socket.localAddress().getPort();
        client.socket.connect(server.address());
        home.changeRoute("10.8.0.2");

        assertThat(send(client, "10.0.0.1")).isTrue();
        server.send(new InetSocketAddress("10.0.0.2", port), new byte[1]);
        server.send(new InetSocketAddress("10.8.0.2", port), new byte[1]);
        sim.runFor(ofMillis(1));
        assertThat(server.received()).isEmpty();
        assertThat(client.received).isZero();

        client.socket.disconnect();
        send(client, "10.0.0.1");
        home.changeRoute("10.0.0.2");
        send(client, "10.0.0.1");
        assertThat(server.received())
                .extracting(datagram -> datagram.from().getAddress())
                .containsExactly(ip("10.8.0.2"), ip("10.0.0.2"));
    }

    @Test
    void shouldSayAtOnceThatItHasNoRoute() throws IOException {
        EchoDuty client = new EchoDuty(home.addresses("10.0.0.2"), 0);
        assertThat(client.socket.connect(at("fd00::1"))).contains("Network is unreachable");
        assertThat(client.socket.connect(at("10.0.0.1"))).isEmpty();
    }

    @Test
    void shouldReportAClosedPortOnlyIfAskedTo() throws IOException {
        EchoDuty client = new EchoDuty(home, 0);
        client.socket.connect(at("10.0.0.1"));
        for (boolean reports : List.of(false, true)) {
            cloud.reportClosedPorts(reports);
            send(client, "10.0.0.1");
            assertThat(client.socket.takeRefusal()).isEqualTo(reports);
            assertThat(client.socket.takeRefusal()).isFalse();
        }
    }

    @Test
    void shouldUntieASocketWhoseSendFails() throws IOException {
        EchoDuty client = new EchoDuty(home, 0);
        client.socket.connect(at("10.0.0.1"));
        home.addresses("10.8.0.2");
        assertThat(List.of(send(client, "10.0.0.1"), send(client, "10.0.0.1"))).containsExactly(false, true);
    }

    @Test
    void shouldCarryAConnectionToTheNewRoute() {
        Key key = Key.insecureFromSeed(1);
        try (Endpoint server = cloud.builder(GAME).key(key).listen(7);
                Endpoint client = home.builder(GAME).open()) {
            List<Connection> senders = new ArrayList<>();
            cloud.afterEachStep(() -> server.poll((player, message) -> senders.add(player), 100));
            Connection connection = client.connect(Ticket.pinned(cloud.address(7), key.publicKey()));
            sim.runUntil(connection::isOpen, ofSeconds(1));

            home.changeRoute("10.8.0.2");
            connection.send(CHAT, new byte[1]);
            sim.runUntil(() -> !senders.isEmpty(), ofSeconds(5));
            sim.runFor(ofSeconds(1));
            assertThat(senders.get(0).remoteAddress().getHostString()).isEqualTo("10.8.0.2");
        }
    }

    private boolean send(EchoDuty from, String ip) {
        boolean taken = Route.to(at(ip), from.socket).send(new UnsafeBuffer(new byte[1]), 0, 1);
        sim.runFor(ofMillis(1));
        return taken;
    }

    private static InetSocketAddress at(String ip) {
        return new InetSocketAddress(ip, 7);
    }

    private static InetAddress ip(String ip) {
        return at(ip).getAddress();
    }
}
