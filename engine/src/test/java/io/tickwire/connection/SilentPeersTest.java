package io.tickwire.connection;

import static io.tickwire.connection.Pair.LATEST;
import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.TICK;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Limits;
import io.tickwire.SendResult;
import io.tickwire.Timing;
import io.tickwire.sim.Link;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Peers that stop reading or answering cost themselves, and nobody else. */
class SilentPeersTest {
    private static Pair impatient(boolean baseWire) {
        return Pair.withSeed(1)
                .server(builder -> builder.set(Timing.SLOW_PEER_TIMEOUT, ofSeconds(10)))
                .baseWire(baseWire)
                .connect();
    }

    @ParameterizedTest
    @CsvSource({"true, 33", "false, 1000", "false, 60000"})
    void aHungGameLosesItsSeatAfterTheTimeout(boolean snapshots, int periodMs) {
        Pair pair = impatient(false);
        pair.client.polling = false;
        pair.server.send(snapshots ? LATEST : ORDERED, 0, 60);
        pair.server.tick(snapshots ? LATEST : ORDERED, ofMillis(periodMs), 60);
        pair.sim.runFor(ofSeconds(10));
        assertThat(pair.server.closes).isEmpty();
        pair.sim.runFor(ofSeconds(3));
        assertThat(pair.server.closes).extracting(CloseReason::cause).containsExactly(CloseReason.Cause.TOO_SLOW);
    }

    @Test
    void oneThatCannotSaySoLosesItOnceAMessageHasWaitedThatLong() {
        Pair pair = impatient(true);
        pair.client.polling = false;
        pair.server.tick(ORDERED, ofMillis(2), 20);
        pair.sim.runUntil(() -> !pair.server.closes.isEmpty(), ofSeconds(20));
        assertThat(pair.server.closes.get(0).text()).contains("stayed queued");
    }

    @Test
    void aGameThatOnlyPausesKeepsIt() {
        Pair pair = impatient(false);
        pair.client.polling = false;
        pair.client.host.every(ofSeconds(8), () -> pair.client.endpoint.poll(pair.client, 1000));
        pair.server.tick(ORDERED, ofMillis(500), 60);
        pair.sim.runFor(ofSeconds(60));
        assertThat(pair.server.closes).isEmpty();
    }

    /** The pool has 1,424 blocks, of which sending may hold 890. */
    @ParameterizedTest
    @CsvSource({"60, 30, 600", "60, 40, 100", "200, 0, 100"})
    void healthyPlayersAreNotRefused(int players, int vanished, int bytes) {
        Pair pair = Pair.withSeed(1)
                .server(builder -> builder.set(Limits.MEMORY_BYTES, 2L << 20).set(Limits.MAX_MESSAGE_BYTES, 10_000))
                .connect();
        List<Side> clients =
                IntStream.rangeClosed(1, players).mapToObj(pair::addClient).toList();
        pair.sim.runFor(ofMillis(200));
        List<Connection> healthy = pair.server.connections.subList(1 + vanished, 1 + players);
        byte[] message = pair.server.message(0, bytes).byteArray();
        int[] refused = {0};
        pair.server.host.every(
                TICK,
                () -> pair.server.connections.forEach(player -> refused[0] +=
                        player.send(ORDERED, message) != SendResult.QUEUED && healthy.contains(player) ? 1 : 0));
        pair.sim.runFor(ofSeconds(1));
        clients.subList(0, vanished).forEach(client -> client.host.bothWays(Link::cut));
        pair.sim.runFor(ofSeconds(3));
        assertThat(refused[0]).isZero();
    }
}
