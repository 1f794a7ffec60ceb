package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Endpoint;
import io.tickwire.Threading;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Messages keep their order and their promises whichever thread sends them, also the one that runs the agent. */
class SendPathsTest {
    /** Each side polls after every step of its host, so a timer stands in for the game loop. */
    private static Pair.Setup callers() {
        return Pair.withSeed(1)
                .both(builder -> builder.threading(Threading.CALLER))
                .hosts(host -> host.every(ofMillis(1), () -> {}));
    }

    @Test
    void shouldKeepOrderBetweenMessagesThatTakeTheRingAndThoseThatDoNot() {
        Pair pair = callers().connect();
        pair.client.send(ORDERED, 0, 20);
        pair.client.send(ORDERED, 1, 5000);
        pair.client.send(ORDERED, 2, 20);
        pair.sim.runFor(Pair.RTT);
        pair.client.send(ORDERED, 3, 20);
        CompletableFuture.runAsync(() -> pair.client.send(ORDERED, 4, 20)).join();
        pair.client.send(ORDERED, 5, 20);
        pair.runUntilServerHas(6, ofSeconds(1));

        assertThat(pair.server.numbers(ORDERED)).isEqualTo(Pair.upTo(6));
    }

    @Test
    void shouldStillWaitForAManualFlush() {
        Pair pair = callers().client(Endpoint.Builder::manualFlush).connect();
        pair.client.send(ORDERED, 0, 20);
        pair.sim.runFor(Pair.RTT.multipliedBy(2));
        assertThat(pair.server.received).isEmpty();

        pair.client.endpoint.flush();
        pair.runUntilServerHas(1, Pair.RTT);
    }
}
