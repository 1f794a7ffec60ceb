package io.tickwire.internal.socket;

import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Ticket;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.sim.Task;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server whose machine freezes, fails to send or changes its clock, in virtual time, with a 50 ms round trip. */
class HostFaultsTest {
    private final Simulation sim = Simulation.withSeed(24);
    private final SimHost serverHost = sim.host("10.0.0.1").bothWays(link -> link.delay(ofMillis(25)));
    private final Echoes atServer = Echoes.server();
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final List<Task> ticks = new ArrayList<>();

    @AfterEach
    void close() {
        endpoints.forEach(Endpoint::close);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shouldRideOutPausesShorterThanTheTimeoutAndEndCleanlyAfterALongerOne(boolean kernelTimestamps) {
        serverHost.kernelTimestamps(kernelTimestamps);
        listen();
        Echoes players = join("10.0.1.1", 100);
        sim.runFor(ofSeconds(2));
        for (int seconds : new int[] {3, 8}) {
            long usual = datagramsSentInASecond();
            serverHost.pause(ofSeconds(seconds));
            long arrivedBefore = serverHost.downlink().delivered().datagrams();
            sim.runFor(ofSeconds(seconds).minusNanos(1));
            long waiting = serverHost.downlink().delivered().datagrams() - arrivedBefore;
            assertThat(datagramsSentInASecond())
                    .as("no burst beyond answering what waited")
                    .isLessThan(usual + waiting);
            assertRoundTripsAreTrue(atServer);
            assertRoundTripsAreTrue(players);
            atServer.assertUnharmed();
            players.assertUnharmed();
        }

        serverHost.pause(ofSeconds(15));
        sim.runFor(ofSeconds(30));
        assertThat(players.closes)
                .hasSize(100)
                .extracting(CloseReason::cause)
                .containsOnly(CloseReason.Cause.TIMED_OUT);
        assertThat(atServer.closes).hasSize(100);
        assertThat(endpoints).allMatch(endpoint -> endpoint.connectionCount() == 0 && endpoint.memoryInUseBytes() == 0);
    }

    @Test
    void shouldIgnoreTheWallClock() {
        listen();
        Echoes players = join("10.0.1.1", 3);
        sim.runFor(ofSeconds(2));
        for (int hours : new int[] {1, -2}) {
            serverHost.shiftWallClock(ofHours(hours));
            sim.host("10.0.1.1").shiftWallClock(ofHours(-hours));
            sim.runFor(ofSeconds(2));
            assertRoundTripsAreTrue(players);
        }
        finish(players);
    }

    @Test
    void shouldNotTakeUnsentDatagramsForLoss() {
        listen();
        Echoes players = join("10.0.1.1", 10);
        sim.runFor(ofSeconds(1));
        assertThat(endpoints.get(1).counters()).as("a clean start").containsEntry("dropped_unknown_connection", 0L);
        serverHost.failSends(ofSeconds(2));
        sim.runFor(ofSeconds(4));
        finish(players);
        assertThat(atServer.opened)
                .extracting(player -> player.stats().datagramsLost())
                .containsOnly(0L);
        assertThat(endpoints.get(0).counters().get("socket_send_errors"))
                .as("no busy loop")
                .isBetween(10L, 30_000L);
        assertThat(sim.warnings()).hasSizeBetween(1, 20);
    }

    @Test
    void shouldServeTheOthersWhenOneDestinationAlwaysFails() {
        listen();
        Echoes unlucky = join("10.0.1.1", 1);
        Echoes others = join("10.0.1.2", 9);
        serverHost.failSendsTo(sim.host("10.0.1.1"));
        for (int i = 0; i < 250; i++) {
            sim.runFor(ofMillis(100));
            assertThat(others.sent - others.received).as("echoes outstanding").isLessThanOrEqualTo(2 * 9);
        }
        finish(others);
        assertThat(unlucky.closes).hasSize(1);
        assertThat(atServer.closes).hasSize(1);
    }

    @Test
    void shouldNameAnUnknownHost() {
        Echoes player = Echoes.players();
        start(serverHost, serverHost.builder(Echoes.PROTOCOL).open(), player)
                .connect(Ticket.plaintext(InetSocketAddress.createUnresolved("nowhere.example", 7777)));
        sim.runUntil(() -> !player.closes.isEmpty(), ofSeconds(1));
        assertThat(player.closes.get(0).cause()).isEqualTo(CloseReason.Cause.UNREACHABLE);
        assertThat(player.closes.get(0).text()).contains("unknown host").containsOnlyOnce("nowhere.example");
    }

    private void listen() {
        start(serverHost, serverHost.builder(Echoes.PROTOCOL).plaintext().listen(7777), atServer);
    }

    private Echoes join(String ip, int count) {
        SimHost host = sim.host(ip);
        Echoes players = Echoes.players();
        Endpoint endpoint = start(host, host.builder(Echoes.PROTOCOL).open(), players);
        for (int i = 0; i < count; i++) {
            endpoint.connect(Ticket.plaintext(serverHost.address(7777)));
        }
        sim.runUntil(() -> players.opened.size() == count, ofSeconds(5));
        ticks.add(host.every(ofMillis(50), players::sendOneEach));
        return players;
    }

    private Endpoint start(SimHost host, Endpoint endpoint, Echoes handler) {
        endpoints.add(endpoint);
        host.afterEachStep(() -> endpoint.poll(handler, Integer.MAX_VALUE));
        return endpoint;
    }

    private long datagramsSentInASecond() {
        long before = serverHost.uplink().offered().datagrams();
        sim.runFor(ofSeconds(1));
        return serverHost.uplink().offered().datagrams() - before;
    }

    private static void assertRoundTripsAreTrue(Echoes end) {
        for (Connection connection : end.opened) {
            assertThat(connection.stats().rttNs()).isBetween(45 * MILLISECOND_NS, 75 * MILLISECOND_NS);
        }
    }

    private void finish(Echoes players) {
        ticks.forEach(Task::cancel);
        sim.runUntil(players::hasAllEchoes, ofSeconds(2));
        players.assertUnharmed();
    }
}
