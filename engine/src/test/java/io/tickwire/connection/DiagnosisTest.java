package io.tickwire.connection;

import static io.tickwire.connection.Pair.LATEST;
import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.TICK;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Connection;
import io.tickwire.ConnectionStats;
import io.tickwire.ConnectionStats.Bottleneck;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Room;
import io.tickwire.Ticket;
import io.tickwire.sim.SimHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The cases of docs/diagnosis.md, as the server's figures show them. */
class DiagnosisTest {
    private static final long MS = 1_000_000;
    private static final Duration MATCH = ofSeconds(10);

    private final Pair pair = Pair.withSeed(1)
            .client(builder -> builder.set(Limits.WINDOW_BLOCKS, 32).set(Limits.MAX_MESSAGE_BYTES, 2000))
            .connect();
    private final ConnectionStats stats = pair.server.stats();

    private void play(int snapshotBytes) {
        pair.client.tick(ORDERED, TICK, 20);
        pair.server.tick(LATEST, TICK, snapshotBytes);
        pair.sim.runFor(MATCH);
    }

    private void assertNoLoss() {
        assertThat(stats.lossRate()).isLessThan(0.01);
        assertThat(stats.inboundLossRate()).isLessThan(0.01);
    }

    private void assertCalmPath() {
        assertNoLoss();
        assertThat(stats.rttNs()).isBetween(49 * MS, 55 * MS);
        assertThat(stats.jitterNs()).isLessThan(2 * MS);
    }

    @Test
    void aFarServer() {
        pair.bothWays(link -> link.delay(ofMillis(120)));
        play(200);
        assertThat(stats.rttNs()).isBetween(235 * MS, 250 * MS);
        assertThat(stats.jitterNs()).isLessThan(2 * MS);
        assertThat(stats.silenceNs()).isLessThan(20 * MS);
        assertThat(stats.inboundLossRate()).isZero();
    }

    @Test
    void aDelayThatVaries() {
        pair.bothWays(link -> link.jitter(ofMillis(30)));
        play(200);
        assertThat(stats.jitterNs()).isGreaterThan(4 * MS);
        assertNoLoss();
    }

    @Test
    void lossOnTheWayToThePlayer() {
        pair.down.loss(0.3);
        play(200);
        assertThat(stats.lossRate()).isBetween(0.2, 0.4);
        assertThat(stats.inboundLossRate()).isZero();
    }

    @Test
    void lossOnTheWayFromThePlayer() {
        pair.up.loss(0.3);
        play(200);
        assertThat(stats.inboundLossRate()).isBetween(0.2, 0.4);
        assertThat(stats.lossRate()).isLessThan(0.01);
    }

    @Test
    void reorderingAndDuplicatesAreNoInboundLoss() {
        pair.up.reorder(0.3, ofMillis(60)).duplicate(0.3);
        play(200);
        assertThat(stats.inboundLossRate()).isZero();
    }

    @Test
    void anOutage() {
        play(200);
        pair.up.outage(ofSeconds(4));
        pair.sim.runFor(ofSeconds(4));
        assertThat(stats.silenceNs()).isBetween(3900 * MS, 4100 * MS);

        pair.sim.runFor(ofSeconds(2));
        assertThat(stats.silenceNs()).isLessThan(20 * MS);
        assertThat(stats.inboundLossRate()).isLessThan(0.05);
    }

    @Test
    void theSilenceThatEndedAConnectionStaysReadable() {
        pair.up.cut();
        pair.sim.runUntil(() -> !pair.server.closes.isEmpty(), ofSeconds(60));
        long silenceNs = stats.silenceNs();
        pair.sim.runFor(ofSeconds(5));
        assertThat(stats.silenceNs()).isGreaterThan(4000 * MS).isEqualTo(silenceNs);
    }

    @Test
    void snapshotsThatThePathCannotCarry() {
        pair.down.rate(100_000, 10_000);
        play(700);
        assertThat(stats.messagesReplaced()).isGreaterThan(300).isEqualTo(pair.server.counter("messages_replaced"));
        assertThat(stats.messagesReplaced() + pair.client.received.size()).isLessThanOrEqualTo(601);
        assertThat(stats.queueAgeNs(LATEST)).isLessThan(20 * MS);
    }

    @Test
    void reliableMessagesThatThePathCannotCarry() {
        pair.down.rate(100_000, 10_000);
        pair.server.tick(ORDERED, TICK, 700);
        pair.sim.runFor(MATCH);
        assertThat(stats.queueAgeNs(ORDERED)).isGreaterThan(3000 * MS);
        assertThat(stats.bandwidthBytesPerSecond()).isBetween(6_000L, 20_000L);
    }

    @Test
    void aPlayersLinkThatFades() throws IOException {
        play(1000);
        assertThat(stats.bottleneck()).isEqualTo(Bottleneck.NONE);

        pair.down.rate(300_000, 100_000);
        pair.sim.runFor(MATCH);
        assertThat(stats.bottleneck()).isEqualTo(Bottleneck.OWN_LINK);
        assertThat(pair.server.counter("held_by_own_link")).isPositive();
        assertThat(pair.server.counter("held_by_uplink")).isZero();
        assertManualShows(stats);
    }

    @Test
    void anUplinkThatThePlayersOverloadTogether() throws IOException {
        SimHost cloud = pair.sim.host("10.0.1.1");
        cloud.uplink().rate(4_000_000, 50_000);
        Endpoint server = cloud.builder(Pair.PROTOCOL).plaintext().listen(7777);
        List<Connection> players = new ArrayList<>();
        Handler seating = new Handler() {
            @Override
            public void onOpen(Connection player) {
                players.add(player);
            }

            @Override
            public void onMessage(Connection player, Message message) {}
        };
        cloud.every(TICK, () -> {
            server.poll(seating, 100);
            players.forEach(player -> player.send(LATEST, new byte[1000]));
        });
        for (int i = 1; i <= 10; i++) {
            SimHost home = pair.sim.host("10.0.2." + i).bothWays(link -> link.delay(ofMillis(25)));
            Endpoint client = home.builder(Pair.PROTOCOL).open();
            client.connect(Ticket.plaintext(cloud.address(7777)));
            home.every(TICK, () -> client.poll((from, message) -> {}, 100));
        }
        pair.sim.runFor(MATCH);

        assertThat(players).hasSize(10).allMatch(player -> player.stats().bottleneck() == Bottleneck.UPLINK);
        assertThat(server.counters().get("held_by_uplink")).isPositive();
        assertManualShows(players.get(0).stats());
    }

    @Test
    void aClientThatDoesNotPoll() {
        pair.client.polling = false;
        pair.server.tick(ORDERED, TICK, 200);
        pair.sim.runFor(MATCH);
        assertThat(stats.queueAgeNs(ORDERED)).isGreaterThan(3000 * MS);
        assertCalmPath();
    }

    @Test
    void aRoomWhoseLoopIsSlow() {
        Room match = pair.server.endpoint.newRoom();
        pair.server.connection.moveTo(match);
        long[] longestWaitNs = {0};
        pair.server.host.every(
                ofMillis(400),
                () -> match.poll(
                        (player, message) -> longestWaitNs[0] =
                                Math.max(longestWaitNs[0], player.endpoint().nanoTime() - message.arrivalNs()),
                        4096));
        play(200);
        assertThat(longestWaitNs[0]).isBetween(350 * MS, 400 * MS);
        assertThat(stats.messagesReplaced()).isZero();
        assertCalmPath();
    }

    @Test
    void theLineHasTheFormThatTheManualShows() throws IOException {
        pair.up.loss(0.3);
        play(200);
        assertManualShows(stats);
        assertThat(stats.toString()).matches("rtt 5\\d\\.\\d ms, .* loss out 0\\.\\d% in [23]\\d\\.\\d%, .*");
    }

    private static void assertManualShows(ConnectionStats stats) throws IOException {
        Figures.print("%s", stats);
        assertThat(withoutNumbers(Files.readString(Path.of("../docs/diagnosis.md"))))
                .contains(withoutNumbers(stats.toString()));
    }

    private static String withoutNumbers(String text) {
        return text.replaceAll("\\d+ kbit/s|unknown|\\d+", "#");
    }
}
