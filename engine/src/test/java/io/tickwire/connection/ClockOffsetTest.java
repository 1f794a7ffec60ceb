package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.sim.Sleep;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The clock offset is right again, or marked unknown, within a second of a sleep at either end. */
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
}
