package io.tickwire.connection;

import static io.tickwire.connection.Pair.LATEST;
import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.UNRELIABLE;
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

class CountersTest {

    private final Pair pair = Pair.connect();

    @Test
    void everyRefusedSendIsCounted() {
        long refused = IntStream.range(0, 5000)
                .filter(i -> pair.client.offer(ORDERED, i, 1000) == SendResult.BACK_PRESSURED)
                .count();
        assertThat(pair.client.counter("sends_back_pressured")).isPositive().isEqualTo(refused);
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
