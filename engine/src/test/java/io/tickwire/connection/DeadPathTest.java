package io.tickwire.connection;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Ticket;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A client whose path dies finds another, and one whose path only pauses keeps it. */
class DeadPathTest {
    private static final String NAME = "game.example";
    private static final Key KEY = Key.insecureFromSeed(1);

    private Simulation sim;
    private Side server;
    private Side client;

    private void connect(long seed, int rttMs, String... clientIps) {
        sim = Simulation.withSeed(seed).name(NAME, "fd00::1", "10.0.0.1");
        SimHost cloud = sim.host("10.0.0.1").addresses("10.0.0.1", "fd00::1");
        SimHost phone = sim.host(clientIps[0]).addresses(clientIps).bothWays(link -> link.delay(ofMillis(rttMs / 2)));
        server = new Side(sim, cloud, cloud.builder(Pair.PROTOCOL).key(KEY).listen(7777));
        client = new Side(sim, phone, phone.builder(Pair.PROTOCOL).open());
        client.endpoint.connect(Ticket.trustingAnyServer(InetSocketAddress.createUnresolved(NAME, 7777)));
        sim.runFor(ofSeconds(2));
    }

    private void play() {
        client.tick(Pair.ORDERED, Pair.TICK, 20);
        server.tick(Pair.ORDERED, Pair.TICK, 200);
        sim.runFor(ofSeconds(1));
    }

    private void assertPlayResumesWithin(Duration limit, long replacedPaths) {
        long fromNs = sim.nowNs() + ofMillis(200).toNanos();
        sim.runFor(limit);
        for (Side side : new Side[] {server, client}) {
            assertThat(side.received).anyMatch(message -> message.sentNs() > fromNs);
        }
        sim.runFor(ofSeconds(12));
        for (Side side : new Side[] {server, client}) {
            assertThat(side.closes).isEmpty();
            assertThat(side.numbers(Pair.ORDERED)).isEqualTo(Pair.upTo(side.received.size()));
        }
        assertThat(client.counter("paths_replaced")).isEqualTo(replacedPaths);
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true"})
    void shouldTakeANewPortWhenOneFlowIsDroppedForGood(boolean up, boolean down) {
        for (int seed = 0; seed < 6; seed++) {
            connect(seed, new int[] {2, 50, 300}[seed % 3], "10.0.1.2");
            client.host.bothWays(link -> link.loss(0.05));
            play();
            int port = server.connection.remoteAddress().getPort();
            client.host.uplink().dropIf(datagram -> up && datagram.from().getPort() == port);
            client.host.downlink().dropIf(datagram -> down && datagram.to().getPort() == port);

            assertPlayResumesWithin(ofSeconds(seed % 3 == 2 ? 5 : 2), 1);
            assertThat(client.connection.localAddress().getPort())
                    .isEqualTo(server.connection.remoteAddress().getPort());
        }
    }

    @ParameterizedTest
    @CsvSource({"10.0.1.2 fd00:1::2, 10.0.2.2", "fd00:1::2, 10.0.2.2", "10.0.1.2, fd00:2::2"})
    void shouldGoOnOverTheOtherFamily(String before, String after) {
        connect(1, 50, before.split(" ", -1));
        play();
        client.host.addresses(after);

        assertPlayResumesWithin(ofSeconds(2), 1);
    }

    @Test
    void shouldPassAnAddressThatIsAnotherServerAndFindOneThatTheNameHasGained() {
        connect(1, 50, "10.0.1.2");
        play();
        Endpoint sibling = sim.host("10.0.0.2").builder(Pair.PROTOCOL).key(KEY).listen(7777);
        server.host.addresses("10.0.0.1", "10.0.0.3");
        sim.name(NAME, "10.0.0.2", "10.0.0.3");
        client.host.uplink().dropIf(datagram -> datagram.to().getHostString().equals("10.0.0.1"));

        assertPlayResumesWithin(ofSeconds(3), 1);
        assertThat(sibling.counters().get("restart_hints_sent")).isPositive();
        assertThat(client.connection.remoteAddress().getHostString()).isEqualTo("10.0.0.3");
    }

    @Test
    void shouldFindAPathForAnIdleClientAndStillLearnOfARestart() {
        connect(1, 50, "fd00:1::2");
        int port = server.connection.remoteAddress().getPort();
        client.host.uplink().dropIf(datagram -> datagram.from().getPort() == port);
        sim.runFor(ofSeconds(15));
        assertThat(client.closes).isEmpty();

        server.host.crash();
        server.host.builder(Pair.PROTOCOL).key(KEY).listen(7777);
        sim.runFor(ofSeconds(4));
        assertThat(client.closes).extracting(CloseReason::cause).containsExactly(CloseReason.Cause.RESET);
    }

    @Test
    void shouldNoticeThatAClientWhichOnlyListensIsNotHeard() {
        connect(1, 50, "10.0.1.2");
        server.tick(Pair.UNRELIABLE, Pair.TICK, 200);
        sim.runFor(ofSeconds(1));
        int port = server.connection.remoteAddress().getPort();
        client.host.uplink().dropIf(datagram -> datagram.from().getPort() == port);
        sim.runFor(ofSeconds(5));

        assertThat(server.connection.remoteAddress().getPort()).isNotEqualTo(port);
    }

    @Test
    void shouldSearchInTimeThoughAQueueHasLeftARoundTripOfSeconds() {
        connect(1, 50, "10.0.1.2");
        play();
        client.host.downlink().delay(ofMillis(2500));
        sim.runFor(ofMillis(2900));
        int port = server.connection.remoteAddress().getPort();
        client.host.uplink().dropIf(datagram -> datagram.from().getPort() == port);
        client.host.downlink().delay(ofMillis(25));
        sim.runFor(ofSeconds(15));

        assertThat(server.closes).isEmpty();
        assertThat(server.connection.remoteAddress().getPort()).isNotEqualTo(port);
    }

    @ParameterizedTest
    @ValueSource(ints = {1100, 1300, 1700, 2400, 4000})
    void shouldKeepItsPortThroughAPauseOfTheServer(int pauseMs) {
        connect(pauseMs, 50, "10.0.1.2", "fd00:1::2");
        play();
        server.host.pause(ofMillis(pauseMs));

        assertPlayResumesWithin(ofMillis(pauseMs + 300), 0);
    }
}
