package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.tickwire.ConnectionStats;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two ends that tick, with the client's tick at several places in the server's. */
class AckRideTest {
    private static final int SECONDS = 10;

    private static Pair play(int clientHz, int serverHz, int rttMs, double phase, boolean baseWire) {
        Pair pair = Pair.withSeed(1).rtt(ofMillis(rttMs)).baseWire(baseWire).connect();
        pair.server.tick(ORDERED, ofSeconds(1).dividedBy(serverHz), 200);
        pair.sim.runFor(ofNanos((long) (phase * 1e9 / serverHz)));
        pair.client.tick(ORDERED, ofSeconds(1).dividedBy(clientHz), 32);
        pair.sim.runFor(ofSeconds(2));
        return pair;
    }

    private static long datagramsInPlay(Pair pair) {
        long before = pair.up.offered().datagrams() + pair.down.offered().datagrams();
        pair.sim.runFor(ofSeconds(SECONDS));
        return pair.up.offered().datagrams() + pair.down.offered().datagrams() - before;
    }

    @ParameterizedTest
    @CsvSource({"30, 30, 1", "30, 30, 40", "20, 20, 1", "20, 20, 150", "60, 20, 1", "20, 60, 80", "128, 30, 10"})
    void shouldSendNoDatagramBeyondTheTicks(int clientHz, int serverHz, int rttMs) {
        for (double phase = 0.05; phase < 1; phase += 0.15) {
            long ticks = (long) SECONDS * (clientHz + serverHz);
            assertThat(datagramsInPlay(play(clientHz, serverHz, rttMs, phase, false)))
                    .as("phase %s", phase)
                    .isBetween(ticks - 2, ticks + 2);
        }
    }

    @Test
    void shouldAnswerAPeerWithoutTheExtensionInTime() {
        assertThat(datagramsInPlay(play(20, 20, 1, 0.1, true))).isGreaterThan(SECONDS * 55);
    }

    @Test
    void shouldNotTakeAHeldAckForAQueue() {
        Pair pair = play(20, 20, 40, 0.45, false);
        pair.sim.runFor(ofSeconds(SECONDS));
        assertThat(pair.client.stats().rttNs()).isCloseTo(40_000_000, withinPercentage(2));
        assertThat(pair.server.stats().rttNs()).isCloseTo(40_000_000, withinPercentage(2));
        assertThat(pair.client.stats().bottleneck()).isEqualTo(ConnectionStats.Bottleneck.NONE);
    }
}
