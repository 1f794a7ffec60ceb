package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Endpoint;
import io.tickwire.EndpointMeter;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.internal.service.ServiceContext;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MetersTest {
    private final Pair pair = Pair.connect();

    @Test
    void everyCounterHasAMeterWithHelp() {
        assertThat(pair.server.endpoint.meters())
                .extracting(EndpointMeter::name)
                .containsAll(pair.server.endpoint.counters().keySet());
        assertThat(pair.server.endpoint.meters()).allMatch(meter -> meter.help().endsWith("."));
    }

    @Test
    void aQuietConnectionWeighsAsMuchAsABusyOne() {
        pair.addClient(1).host.bothWays(link -> link.delay(ofMillis(125)));
        pair.sim.runFor(ofSeconds(100)); // Until its smoothed figure has followed.
        long[] before = {samples(pair.server.endpoint, "rtt", 0, 0.075), samples(pair.server.endpoint, "rtt", 0.1, 1)};
        pair.sim.every(Pair.TICK, () -> pair.client.send(ORDERED, 0, 100));
        pair.sim.runFor(ofSeconds(60));

        assertThat(samples(pair.server.endpoint, "rtt", 0, 0.075) - before[0]).isBetween(58L, 62L);
        assertThat(samples(pair.server.endpoint, "rtt", 0.1, 1) - before[1]).isBetween(58L, 62L);
    }

    @Test
    void lossShowsAtTheEndWhoseDatagramsAreLost() {
        pair.up.loss(0.15);
        pair.sim.every(Pair.TICK, () -> pair.client.send(ORDERED, 0, 100));
        pair.sim.runFor(ofSeconds(30));

        assertThat(samples(pair.client.endpoint, "loss", 0.05, 0.3)).isBetween(25L, 31L);
        assertThat(samples(pair.server.endpoint, "loss", 0.05, 1)).isZero();
    }

    @Test
    void closesAreCountedByCause() {
        pair.client.connection.close("bye");
        pair.addClient(1).host.crash();
        pair.client.endpoint.connect(Ticket.plaintext(pair.server.host.address(9)));
        pair.sim.runFor(ofSeconds(30));

        assertThat(closes(pair.server.endpoint)).isEqualTo(Map.of("closed_by_peer", 1L, "timed_out", 1L));
        assertThat(closes(pair.client.endpoint)).isEqualTo(Map.of("closed", 1L, "connect_timed_out", 1L));
    }

    @Test
    void aStallIsOneLongCycleAndIdleCyclesAreNotCounted() {
        try (Endpoint real =
                Endpoint.builder(Pair.PROTOCOL).threading(Threading.CALLER).open()) {
            ServiceContext.of(real).onAgent(() -> {
                long startNs = System.nanoTime();
                while (System.nanoTime() - startNs < ofMillis(11).toNanos()) {
                    Thread.onSpinWait();
                }
            });
            IntStream.range(0, 100).forEach(i -> real.poll((connection, message) -> {}, 1));

            assertThat(samples(real, "cycle_time", 0, 0.01)).isZero();
            assertThat(samples(real, "cycle_time", 0.01, Double.POSITIVE_INFINITY))
                    .isEqualTo(1);
        }
    }

    /** Counts the samples above one bucket's bound and up to another's. */
    private static long samples(Endpoint endpoint, String name, double above, double upTo) {
        EndpointMeter.Histogram histogram = (EndpointMeter.Histogram) endpoint.meters().stream()
                .filter(meter -> meter.name().equals(name))
                .findFirst()
                .orElseThrow();
        List<Double> bounds = histogram.upperBounds();
        return IntStream.range(0, bounds.size())
                .filter(i -> bounds.get(i) > above && bounds.get(i) <= upTo)
                .mapToLong(histogram.value().get().counts()::get)
                .sum();
    }

    private static Map<String, Long> closes(Endpoint endpoint) {
        return endpoint.meters().stream()
                .filter(meter -> meter.name().equals("closes"))
                .map(EndpointMeter.Counter.class::cast)
                .filter(counter -> counter.value().getAsLong() > 0)
                .collect(toMap(
                        counter -> counter.labels().get("cause"),
                        counter -> counter.value().getAsLong()));
    }
}
