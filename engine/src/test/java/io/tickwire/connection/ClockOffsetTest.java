package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.PeerClock;
import io.tickwire.sim.Sleep;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The peer's clock is exact through jitter and drift, and right again or unknown within a second of a sleep. */
class ClockOffsetTest {
    @ParameterizedTest
    @CsvSource({
        "true, 3000, 33",
        "false, 3000, 33",
        "true, 400, 33",
        "false, 400, 100",
        "true, 3000, 0",
        "false, 700, 0"
    })
    void aClockThatStoodStillIsMeasuredAgain(boolean clientSleeps, int sleepMs, int tickMs) {
        for (int seed = 0; seed < 10; seed++) {
            Pair pair = Pair.withSeed(seed).connect();
            pair.bothWays(link -> link.jitter(ofMillis(15)));
            if (tickMs > 0) {
                pair.client.tick(ORDERED, ofMillis(tickMs), 20);
            }
            pair.sim.runFor(ofMillis(5000 + 170 * seed));
            (clientSleeps ? pair.client : pair.server)
                    .host.sleep(ofMillis(sleepMs), Sleep.CLOCK_STOPS, Sleep.RADIO_OFF);
            pair.sim.runFor(ofMillis(sleepMs + 1000));
            for (int i = 0; i < 20; i++) {
                assertRight(pair.client, pair.server);
                assertRight(pair.server, pair.client);
                pair.sim.runFor(ofMillis(200));
            }
        }
    }

    private static void assertRight(Side own, Side peer) {
        assertThat(own.stats().hasClockOffset()).isTrue();
        assertThat(own.endpoint.nanoTime() + own.stats().clockOffsetNs() - peer.endpoint.nanoTime())
                .isBetween(-30_000_000L, 30_000_000L);
    }

    @Test
    void untilThePeerIsHeardAgainItIsUnknown() {
        Pair pair = Pair.connect();
        pair.client.host.sleep(ofSeconds(2), Sleep.CLOCK_STOPS);
        pair.up.outage(ofSeconds(5));
        pair.sim.runFor(ofMillis(2500));
        assertThat(pair.client.stats().hasClockOffset()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"60, 60, 0", "60, 60, 300", "0, 20, -300", "20, 0, 100", "0, 0, -100"})
    void itIsWithinThreeMillisecondsAfterFiveSecondsAndNeverGoesBack(int upHertz, int downHertz, int driftPpm) {
        for (int seed = 0; seed < 10; seed++) {
            Pair pair = Pair.withSeed(seed)
                    .hosts(host -> host.bothWays(link -> link.jitter(ofMillis(10))))
                    .connect();
            pair.bothWays(link -> link.loss(0.02));
            pair.server.host.clockDrift(driftPpm);
            if (upHertz > 0) {
                pair.client.tick(ORDERED, ofSeconds(1).dividedBy(upHertz), 20);
            }
            if (downHertz > 0) {
                pair.server.tick(ORDERED, ofSeconds(1).dividedBy(downHertz), 200);
            }
            watch(pair, pair.client, pair.server);
            watch(pair, pair.server, pair.client);
            pair.sim.runFor(ofSeconds(20));
        }
    }

    private static void watch(Pair pair, Side own, Side peer) {
        PeerClock clock = own.connection.peerClock();
        pair.sim.runUntil(clock::isKnown, ofSeconds(2));
        long[] lastNs = {clock.nanoTime()};
        pair.sim.every(ofMillis(10), () -> {
            long errorNs = Math.abs(clock.nanoTime() - peer.endpoint.nanoTime());
            boolean settled = pair.sim.nowNs() > ofSeconds(5).toNanos();
            assertThat(errorNs).isLessThanOrEqualTo(Math.min(clock.errorNs(), settled ? 3_000_000 : Long.MAX_VALUE));
            assertThat(clock.nanoTime() - lastNs[0]).isBetween(0L, settled ? 10_200_000L : 11_000_000L);
            lastNs[0] = clock.nanoTime();
        });
    }

    @Test
    void itsBoundHoldsOnALopsidedPath() {
        Pair pair = Pair.withSeed(1).rtt(ofMillis(10)).connect();
        pair.up.delay(ofMillis(80));
        pair.client.tick(ORDERED, Pair.TICK, 20);
        pair.sim.runFor(ofSeconds(30));

        PeerClock clock = pair.client.connection.peerClock();
        assertThat(clock.nanoTime() - pair.server.endpoint.nanoTime()).isBetween(30_000_000L, clock.errorNs());
        assertThat(clock.errorNs()).isLessThan(45_000_000L);
    }
}
