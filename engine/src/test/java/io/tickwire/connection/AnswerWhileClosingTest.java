package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.TICK;
import static io.tickwire.connection.Pair.UNRELIABLE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.Endpoint;
import io.tickwire.Limits;
import io.tickwire.SendResult;
import io.tickwire.codec.session.Frames;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that cross a close or a drain: each one that a handler is given gets its answer through. */
class AnswerWhileClosingTest {
    private final List<SendResult> answers = new ArrayList<>();

    private void end(Pair pair, String how) {
        switch (how) {
            case "drain" -> pair.server.endpoint.drain("bye", ofSeconds(30));
            case "server" -> pair.server.connection.close("bye");
            case "client" -> pair.client.connection.close("bye");
            default -> {
                pair.client.connection.close("bye");
                pair.server.connection.close("bye");
            }
        }
    }

    private void assertAllAnsweredAndClean(Pair pair) {
        pair.sim.runUntil(() -> pair.client.closes.size() + pair.server.closes.size() == 2, ofSeconds(4));
        assertThat(answers).isNotEmpty().containsOnly(SendResult.QUEUED);
        assertThat(pair.client.numbers(ORDERED)).isEqualTo(pair.server.numbers(ORDERED));
        assertThat(List.of(pair.client.closes.get(0), pair.server.closes.get(0)))
                .allMatch(reason -> reason.cause() == CloseReason.Cause.CLOSED
                        || reason.cause() == CloseReason.Cause.CLOSED_BY_PEER);
        assertThat(pair.server.closes.get(0).unconfirmedData()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"drain", "server", "client", "both"})
    void everyCallThatIsAppliedIsAnswered(String how) {
        for (int seed = 0; seed < 30; seed++) {
            Pair pair = Pair.withSeed(seed)
                    .rtt(ofMillis(5 + 7 * seed))
                    .baseWire(seed % 5 == 0)
                    .connect();
            double loss = seed % 3 * 0.05;
            pair.bothWays(link -> link.loss(loss));
            pair.server.game = message -> answers.add(pair.server.connection.send(message));
            pair.client.tick(ORDERED, ofMillis(3 + seed), 40);
            pair.sim.runFor(ofMillis(500 + seed));
            end(pair, how);
            assertAllAnsweredAndClean(pair);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"drain", "server", "client"})
    void soIsOneThatASlowTickAnswersAfterItsPoll(String how) {
        Pair pair = Pair.withSeed(1).server(Endpoint.Builder::manualFlush).connect();
        pair.server.polling = false;
        pair.server.host.every(ofMillis(200), () -> {
            int seen = pair.server.received.size();
            pair.server.endpoint.poll(pair.server, 1000);
            pair.server.received.stream()
                    .skip(seen)
                    .forEach(call -> answers.add(pair.server.offer(ORDERED, call.number(), 40)));
            pair.server.endpoint.flush();
        });
        pair.client.tick(ORDERED, TICK, 40);
        pair.sim.runFor(ofMillis(1100));
        end(pair, how);
        assertAllAnsweredAndClean(pair);
    }

    /** The server has said that it is done, and its answer to a call that crossed that word never gets through. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCloseThatIsCutShortBeforeAnAnswerIsNotClean(boolean byShutdown) {
        Pair pair = Pair.connect();
        pair.server.game = message -> answers.add(pair.server.connection.send(message));
        end(pair, "server");
        pair.sim.runFor(Pair.RTT.dividedBy(4));
        pair.down.outage(ofSeconds(60));
        pair.client.send(ORDERED, 0, 40);
        pair.sim.runFor(Pair.RTT);
        if (byShutdown) {
            pair.client.endpoint.close();
            pair.client.endpoint.poll(pair.client, 10);
        }
        pair.sim.runUntil(() -> !pair.client.closes.isEmpty(), ofSeconds(20));

        assertThat(answers).containsExactly(SendResult.QUEUED);
        assertThat(pair.client.received).isEmpty();
        assertThat(pair.client.closes.get(0).cause()).isEqualTo(CloseReason.Cause.TRUNCATED);
    }

    @Test
    void twoEndsThatAnswerEachOtherStillClose() {
        Pair pair = Pair.connect();
        pair.server.game = message -> answers.add(pair.server.connection.send(message));
        pair.client.game = message -> pair.client.connection.send(message);
        pair.client.send(ORDERED, 0, 40);
        pair.sim.runFor(ofMillis(300));
        end(pair, "drain");
        assertAllAnsweredAndClean(pair);
    }

    @Test
    void aCloseTakesNothingButAnswersAndUnreliableTrafficDoesNotHoldItUp() {
        Pair pair = Pair.connect();
        pair.client.tick(UNRELIABLE, TICK, 40);
        pair.server.tick(ORDERED, TICK, 40);
        pair.sim.runFor(ofMillis(300));
        end(pair, "server");
        assertThat(pair.server.offer(ORDERED, 0, 40)).isEqualTo(SendResult.CLOSED);
        pair.sim.runUntil(() -> !pair.server.closes.isEmpty(), Pair.RTT.multipliedBy(4));
    }

    @ParameterizedTest
    @ValueSource(strings = {"server", "client"})
    void aCloseWaitsForDataThatStillMoves(String how) {
        Pair pair = Pair.connect();
        pair.up.rate(200_000, 20_000);
        pair.client.send(ORDERED, 7, 400_000);
        pair.sim.runFor(ofMillis(200));
        end(pair, how);
        pair.sim.runUntil(() -> !pair.client.closes.isEmpty(), ofSeconds(40));
        assertThat(pair.server.numbers(ORDERED)).containsExactly(7);
        assertThat(pair.client.closes.get(0).unconfirmedData()).isFalse();
    }

    @Test
    void aDrainKeepsItsDeadline() {
        Pair pair = Pair.connect();
        pair.down.rate(200_000, 20_000);
        pair.server.send(ORDERED, 7, 400_000);
        pair.server.endpoint.drain("bye", ofSeconds(7));
        pair.sim.runFor(ofMillis(6900));
        assertThat(pair.server.closes).isEmpty();
        pair.sim.runFor(ofMillis(200));
        assertThat(pair.server.closes).singleElement().matches(CloseReason::unconfirmedData);
    }

    @Test
    void aPeerThatIgnoresTheCloseCannotKeepItGoing() {
        Pair pair = Pair.withSeed(1)
                .server(builder -> builder.set(Limits.WINDOW_BLOCKS, 64))
                .connect();
        pair.down.dropIf(datagram -> Pair.has(datagram, Frames.CLOSE));
        pair.client.tick(ORDERED, TICK, 40);
        end(pair, "server");
        pair.sim.runUntil(() -> !pair.server.closes.isEmpty(), ofSeconds(7));
    }
}
