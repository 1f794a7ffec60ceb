package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.PLAIN;
import static io.tickwire.connection.Pair.TICK;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tickwire.Channel;
import io.tickwire.Limits;
import io.tickwire.sim.Link;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reliable ordered 100-byte messages at 60 Hz, over 50 ms each way, with default settings. */
class RepairTest {
    private record Outcome(double p99Ms, double p999Ms, double ipBytesPerMessage, double repeatsPerMessage) {}

    private static Pair connect() {
        return Pair.withSeed(1).rtt(ofMillis(100)).encrypted().connect();
    }

    private static Outcome play(String name, Channel channel, int minutes, Consumer<Link> fault) {
        Pair pair = connect();
        pair.bothWays(fault);
        pair.client.tick(channel, TICK, 100);
        pair.sim.runFor(ofSeconds(10));
        long startNs = pair.sim.nowNs();
        long bytesBefore = ipBytes(pair);
        long repeatsBefore = pair.client.stats().blocksRepeated();
        pair.sim.runFor(ofMinutes(minutes));
        double messages = minutes * 3600;
        Outcome outcome = new Outcome(
                pair.server.latencyMs(channel, startNs, 99),
                pair.server.latencyMs(channel, startNs, 99.9),
                (ipBytes(pair) - bytesBefore) / messages,
                (pair.client.stats().blocksRepeated() - repeatsBefore) / messages);
        Figures.print("%s, %s: %s", name, channel, outcome);
        return outcome;
    }

    private static long ipBytes(Pair pair) {
        return pair.up.offered().ipBytes() + pair.down.offered().ipBytes();
    }

    @Test
    void aLostDatagramCostsOneTick() {
        Outcome outcome = play("5% loss", ORDERED, 30, link -> link.loss(0.05));

        assertThat(outcome.p99Ms()).isLessThanOrEqualTo(70);
        assertThat(outcome.p999Ms()).isLessThanOrEqualTo(90);
        assertThat(outcome.ipBytesPerMessage()).isLessThanOrEqualTo(470);
    }

    @Test
    void onALinkWithRareLossAndSpellsALossCostsTicksAndNoRoundTrip() {
        Outcome with = play("spells", ORDERED, 5, spells());
        Outcome without = play("spells", PLAIN, 5, spells());

        assertThat(with.p99Ms()).isLessThanOrEqualTo(70);
        assertThat(with.p999Ms()).isLessThanOrEqualTo(101);
        assertThat(with.ipBytesPerMessage()).isLessThanOrEqualTo(400);
        assertThat(without.p999Ms()).isGreaterThan(150);
    }

    /** The demo's link: 0.2% loss, and 10% in every eighth second. */
    private static Consumer<Link> spells() {
        SplittableRandom random = new SplittableRandom(1);
        return link -> link.loss(0.002)
                .dropIf(datagram -> datagram.timeNs() / 1_000_000_000 % 8 == 7 && random.nextDouble() < 0.1);
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 30, 60, 128})
    void aCleanLinkCarriesOneRepeatAndNoFurtherDatagram(int hz) {
        Pair with = connect();
        Pair without = connect();
        with.client.tick(ORDERED, ofSeconds(1).dividedBy(hz), 100);
        without.client.tick(PLAIN, ofSeconds(1).dividedBy(hz), 100);
        with.sim.runFor(ofSeconds(10));
        without.sim.runFor(ofSeconds(10));

        long repeats = with.client.stats().blocksRepeated();
        assertThat(repeats).isBetween(10L * hz - 3, 10L * hz);
        assertThat(with.up.offered().datagrams()).isEqualTo(without.up.offered().datagrams());
        assertThat(ipBytes(with) - ipBytes(without)).isLessThanOrEqualTo(104 * repeats);
    }

    @ParameterizedTest
    @CsvSource({"20, false", "60, false", "128, false", "60, true"})
    void theFirstLossCostsOneTick(int hz, boolean baseWire) {
        Pair pair = Pair.withSeed(1).rtt(ofMillis(100)).baseWire(baseWire).connect();
        Duration tick = ofSeconds(1).dividedBy(hz);
        pair.client.tick(ORDERED, tick, 100);
        pair.sim.runFor(ofSeconds(5).plus(tick.dividedBy(2)));
        long startNs = pair.sim.nowNs();
        pair.up.outage(tick);
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.server.latencyMs(ORDERED, startNs, 100)).isCloseTo(50 + 1000.0 / hz, within(1.0));
    }

    @Test
    void aRunOfLossesOneWayPreparesTheOtherWayForOne() {
        Pair pair = connect();
        pair.client.tick(ORDERED, TICK, 40);
        pair.server.tick(ORDERED, TICK, 40);
        pair.sim.runFor(ofSeconds(5).plus(TICK.dividedBy(2)));
        pair.down.outage(TICK.multipliedBy(3));
        pair.sim.runFor(ofSeconds(3));
        long startNs = pair.sim.nowNs();
        pair.up.outage(TICK.multipliedBy(3));
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.server.latencyMs(ORDERED, startNs, 100)).isLessThan(50 + 4 * 17);
    }

    @Test
    void onALinkThatFadesMessagesFollowWithinTwoTicksOfEachFade() {
        Pair pair = connect();
        pair.client.tick(ORDERED, TICK, 40);
        pair.sim.runFor(ofSeconds(5));
        pair.bothWays(link -> link.outage(ofMillis(100)));
        pair.sim.runFor(ofSeconds(10));
        long startNs = pair.sim.nowNs();
        for (int fade = 0; fade < 10; fade++) {
            pair.bothWays(link -> link.outage(ofMillis(70)));
            pair.sim.runFor(ofMillis(5003));
        }

        assertThat(pair.server.latencyMs(ORDERED, startNs, 100)).isBetween(50.0 + 60, 50.0 + 70 + 34);
    }

    @ParameterizedTest
    @CsvSource({"0.01, 1, 70", "0.05, 1, 70", "0.1, 1, 90", "0.2, 1, 120", "0.05, 3, 151", "0.05, 10, 251"})
    void repeatsLowerTheP99OnEveryKindOfLoss(double loss, double burstDatagrams, double p99Ms) {
        Consumer<Link> fault = link -> link.loss(loss);
        if (burstDatagrams > 1) {
            fault = link -> link.burstLoss(loss, burstDatagrams);
        }
        String name = "loss " + loss + " in bursts of " + burstDatagrams;
        Outcome with = play(name, ORDERED, 5, fault);
        Outcome without = play(name, PLAIN, 5, fault);

        assertThat(without.repeatsPerMessage()).isZero();
        assertThat(with.p99Ms()).isLessThanOrEqualTo(p99Ms);
        assertThat(with.p99Ms()).isLessThan(without.p99Ms());
    }

    @Test
    void repeatsFallBackToOneWhenTheLinkHeals() {
        Pair pair = connect();
        pair.up.loss(0.05);
        pair.client.tick(ORDERED, TICK, 100);
        pair.sim.runFor(ofSeconds(20));
        pair.up.loss(0);
        pair.sim.runFor(ofSeconds(90));
        long repeated = pair.client.stats().blocksRepeated();
        pair.sim.runFor(ofSeconds(5));

        assertThat(pair.client.stats().blocksRepeated() - repeated).isBetween(299L, 301L);
    }

    @Test
    void withNoDatagramToRideInARepeatGoesOnATimer() {
        Pair pair = connect();
        pair.up.loss(0.1);
        pair.client.tick(ORDERED, ofMillis(500), 100);
        pair.sim.runFor(ofMinutes(1));
        long startNs = pair.sim.nowNs();
        pair.sim.runFor(ofMinutes(5));

        assertThat(pair.server.latencyMs(ORDERED, startNs, 97)).isBetween(69.0, 71.0);
    }

    @Test
    void repeatsKeepToTheirBudget() {
        Pair pair = Pair.withSeed(1)
                .client(builder -> builder.set(Limits.REPEAT_BYTES_PER_SECOND, 2200))
                .connect();
        pair.up.loss(0.1);
        pair.client.tick(ORDERED, TICK, 100);
        pair.sim.runFor(ofSeconds(30));

        assertThat(pair.client.stats().blocksRepeated() * 103).isBetween(2200L * 20, 2200L * 31);
    }

    @Test
    void repeatsStopWhenLossIsCongestion() {
        Pair pair = connect();
        pair.up.rate(70_000, 1500);
        pair.client.tick(ORDERED, TICK, 100);
        pair.sim.runFor(ofSeconds(20));
        long repeated = pair.client.stats().blocksRepeated();
        pair.sim.runFor(ofSeconds(60));

        assertThat(pair.server.received)
                .as("the link's room goes to new messages")
                .hasSizeGreaterThan(4700);
        assertThat(pair.client.stats().blocksRepeated() - repeated).isLessThan(1000);
    }
}
