package io.tickwire.connection;

import static io.tickwire.connection.Pair.LATEST;
import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.UNRELIABLE;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.ConnectionStats;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.sim.Link;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountersTest {

    private final Pair pair = Pair.connect();

    @Test
    void everyRefusedSendIsCounted() {
        long refused = IntStream.range(0, 5000)
                .filter(i -> pair.client.offer(ORDERED, i, 1000) == SendResult.BACK_PRESSURED)
                .count();
        assertThat(pair.client.counter("sends_back_pressured")).isPositive().isEqualTo(refused);
    }

    @ParameterizedTest
    @CsvSource({"100, true", "200, true", "300, false", "20000, false"})
    void onlyAQuickExchangeIsARally(int rttUs, boolean rally) {
        Pair near = Pair.withSeed(1).rtt(ofNanos(rttUs * 1000L)).connect();
        near.server.game = message -> near.server.connection.send(message);
        near.client.game = message -> near.client.connection.send(message);
        near.client.send(ORDERED, 0, 64);
        near.sim.runFor(ofSeconds(1)); // At first the pace holds the exchange back.
        long before = near.server.counter("rally_datagrams");
        near.runUntilServerHas(near.server.received.size() + 1000, ofSeconds(30));
        assertThat(near.server.counter("rally_datagrams") - before).isBetween(rally ? 950L : 0, rally ? 1050L : 10);
    }

    @Test
    void aPlayerWhoTicksNextDoorStartsNoRally() {
        Pair near = Pair.withSeed(1).rtt(ofNanos(100_000)).connect();
        near.server.game = message -> near.server.connection.send(message);
        near.client.tick(ORDERED, Pair.TICK, 64);
        near.runUntilServerHas(1000, ofSeconds(30));
        assertThat(near.server.counter("rally_datagrams")).isLessThan(10);
    }

    @Test
    void replacedLatestMessagesAreCounted() {
        IntStream.range(0, 10).forEach(i -> pair.client.send(LATEST, i, 100));
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.client.counter("messages_unconfirmed"))
                .isPositive()
                .isEqualTo(10 - pair.server.received.size());
    }

    @Test
    void fragmentsOfAnIncompleteMessageAreCounted() {
        pair.up.dropNext(1);
        pair.client.send(UNRELIABLE, 0, 3000);
        pair.sim.runFor(ofSeconds(3));
        assertThat(pair.server.received).isEmpty();
        assertThat(pair.server.counter("dropped_fragments")).isEqualTo(2);
    }

    @Test
    void aDeadLinkCountsTheConnectionItsMessagesAndTheNextAttempt() {
        pair.bothWays(Link::cut);
        IntStream.range(0, 3).forEach(i -> pair.client.send(ORDERED, i, 100));
        pair.client.endpoint.connect(Ticket.plaintext(pair.server.endpoint.localAddress()));
        pair.sim.runUntil(() -> pair.client.closes.size() == 2, ofSeconds(60));
        pair.client.endpoint.close();
        assertThat(pair.client.endpoint.counters())
                .containsEntry("connections_broken", 1L)
                .containsEntry("connects_failed", 1L)
                .containsEntry("messages_unconfirmed", 3L);
    }

    @Test
    void theFiguresAreFinalAtTheCloseEventThoughTheSessionStillAnswers() {
        pair.client.send(ORDERED, 0, 5000);
        pair.runUntilServerHas(1, ofSeconds(1));
        pair.down.cut();
        pair.client.connection.close("bye");
        pair.server.endpoint.drain("stop", Duration.ZERO);
        pair.sim.runUntil(() -> !pair.server.closes.isEmpty(), ofSeconds(30));
        List<Long> atClose = figures(pair.server.stats());
        long sentAtClose = pair.server.counter("datagrams_sent");

        pair.sim.runFor(ofSeconds(30));
        pair.server.endpoint.close();

        assertThat(pair.server.counter("datagrams_sent")).isGreaterThan(sentAtClose);
        assertThat(figures(pair.server.stats())).isEqualTo(atClose).allMatch(figure -> figure > 0);
        assertThat(pair.server.counter("connections_broken")).isZero();
    }

    private static List<Long> figures(ConnectionStats stats) {
        return List.of(
                stats.rttNs(),
                stats.datagramsSent(),
                stats.bytesSent(),
                stats.datagramsReceived(),
                stats.bytesReceived());
    }
}
