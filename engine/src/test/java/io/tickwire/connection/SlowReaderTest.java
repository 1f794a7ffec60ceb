package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.UNORDERED;
import static io.tickwire.connection.Pair.UNRELIABLE;
import static io.tickwire.connection.Pair.upTo;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import io.tickwire.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An application that reads late, slowly or not at all is neither a bad path nor a dead peer. */
class SlowReaderTest {
    private static final int LARGE_BYTES = 80_000;

    private static final Handler ECHO = new Handler() {
        @Override
        public void onMessage(Connection connection, Message message) {
            if (connection.send(message) == SendResult.BACK_PRESSURED) {
                message.defer();
            }
        }

        @Override
        public void onWritable(Connection connection, Channel channel) {
            connection.resume(channel);
        }
    };

    private static void scarce(Endpoint.Builder builder) {
        builder.set(Limits.MEMORY_BYTES, 600_000L).set(Limits.MAX_MESSAGE_BYTES, LARGE_BYTES);
    }

    private static void smallWindows(Endpoint.Builder builder) {
        builder.set(Limits.MAX_MESSAGE_BYTES, 10_000).set(Limits.WINDOW_BLOCKS, 32);
    }

    private static void echoAtServer(Pair pair) {
        pair.server.polling = false;
        pair.server.host.afterEachStep(() -> pair.server.endpoint.poll(ECHO, 100));
    }

    @ParameterizedTest
    @CsvSource({"1000, true", "30000, true", "1000, false", "30000, false"})
    void aFullPoolLosesNothingAndEndsNoConnection(int length, boolean baseWire) {
        Pair pair = Pair.withSeed(1)
                .server(SlowReaderTest::scarce)
                .baseWire(baseWire)
                .connect();
        int count = 3_000_000 / length;
        pair.server.polling = false;
        pair.client.flood(ORDERED, count, length);
        pair.sim.runFor(ofSeconds(30));
        long bytesBefore = pair.client.stats().bytesSent();
        pair.sim.runFor(ofSeconds(30));

        assertThat(pair.server.counter("dropped_no_memory") > 0)
                .as("only unbacked credit ends in data turned away")
                .isEqualTo(baseWire);
        assertThat(pair.client.counter("datagrams_lost")).isZero();
        assertThat((pair.client.stats().bytesSent() - bytesBefore) / 30)
                .as("bytes a second, resent in vain")
                .isLessThan(30_000);
        pair.server.polling = true;
        pair.runUntilServerHas(count, ofSeconds(30));
        assertThat(pair.server.numbers(ORDERED)).isEqualTo(upTo(count));
    }

    @Test
    void snapshotsThatAreTurnedAwayAreNoLossOfThePath() {
        Pair pair = Pair.withSeed(1).both(SlowReaderTest::smallWindows).connect();
        pair.server.polling = false;
        for (int tick = 0; tick < 2000; tick++) {
            pair.client.sendTagged(UNRELIABLE, tick, 500, null);
            pair.sim.runFor(Pair.TICK);
        }

        assertThat(pair.client.closes).isEmpty();
        assertThat(pair.client.stats().lossRate()).isZero();
        assertThat(pair.client.receipts).containsEntry(1000L, Receipt.NOT_CONFIRMED);
    }

    @Test
    void staleSnapshotsAreNoLackOfRoomAndHideNoLoss() {
        Pair pair = Pair.connect();
        pair.up.loss(0.1).reorder(0.05, ofMillis(30));
        for (int tick = 0; tick < 3000; tick++) {
            pair.client.sendTagged(Pair.LATEST, tick, 100, null);
            pair.sim.runFor(Pair.TICK);
        }

        assertThat(pair.server.counter("dropped_messages")).isPositive();
        assertThat(pair.client.stats().lossRate()).isBetween(0.07, 0.2);
    }

    @Test
    void fragmentsAreReadAgainAfterTheirSequenceHasWrappedUnread() {
        Pair pair = Pair.withSeed(1).both(SlowReaderTest::smallWindows).connect();
        pair.server.polling = false;
        pair.client.flood(UNRELIABLE, 6000, 10_000);
        pair.sim.runUntil(() -> pair.server.counter("dropped_beyond_window") > 40_000, ofSeconds(60));
        pair.server.polling = true;
        pair.sim.runFor(ofSeconds(5));
        pair.client.send(UNRELIABLE, 9999, 10_000);
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.server.numbers(UNRELIABLE)).endsWith(9999);
    }

    @ParameterizedTest
    @CsvSource({"1000, true", "1000, false", LARGE_BYTES + ", true", LARGE_BYTES + ", false"})
    void aHandlerThatMustAnswerFirstAlwaysFindsRoomTo(int length, boolean baseWire) {
        Pair pair = Pair.withSeed(1)
                .server(SlowReaderTest::scarce)
                .baseWire(baseWire)
                .connect();
        List<Side> clients = IntStream.rangeClosed(1, length == LARGE_BYTES ? 4 : 60)
                .mapToObj(pair::addClient)
                .toList();
        pair.server.polling = false;
        clients.forEach(client -> client.flood(ORDERED, 12, length));
        pair.sim.runFor(ofSeconds(2));
        echoAtServer(pair);

        pair.sim.runUntil(() -> clients.stream().allMatch(client -> client.received.size() == 12), ofSeconds(120));
        assertThat(pair.server.closes).isEmpty();
    }

    @Test
    void aHandlerThatWaitsToAnswerGetsToDuringAClose() {
        Pair pair = Pair.withSeed(1)
                .both(SlowReaderTest::smallWindows)
                .server(builder -> builder.set(Limits.CHANNEL_QUEUE_BYTES, 2000))
                .connect();
        echoAtServer(pair);
        pair.client.polling = false;
        IntStream.range(0, 200).forEach(i -> pair.client.send(ORDERED, i, 1000));
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.client.stats().queuedBytes()).isPositive();
        pair.server.connection.close("bye");
        pair.sim.runFor(ofSeconds(1));
        pair.client.polling = true;
        pair.sim.runUntil(() -> !pair.client.closes.isEmpty(), ofSeconds(4));

        assertThat(pair.client.numbers(ORDERED)).isEqualTo(Pair.upTo(200));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMessageCannotBeDeferredPastTheEnd(boolean ownClose) {
        Pair pair = Pair.connect();
        List<Boolean> answers = new ArrayList<>();
        pair.server.polling = false;
        pair.server.host.afterEachStep(
                () -> pair.server.endpoint.poll((from, message) -> answers.add(message.defer()), 9));
        pair.client.send(ORDERED, 0, 20);
        pair.sim.runFor(ofSeconds(1));
        (ownClose ? pair.server : pair.client).connection.close("bye");
        pair.sim.runFor(ofSeconds(ownClose ? 1 : 6));

        assertThat(answers).containsExactly(true, false);
        assertThat(pair.server.counter("dropped_deferred")).isOne();
    }

    @Test
    void aRateLimitHoldsBackNeitherReceiptsNorTheEnd() {
        Pair pair = Pair.withSeed(1)
                .server(builder -> builder.set(Limits.INBOUND_MESSAGES_PER_SECOND, 10))
                .connect();
        pair.client.flood(ORDERED, 5000, 20);
        pair.sim.runFor(ofSeconds(1));
        pair.server.sendTagged(UNORDERED, 7, 20, null);
        pair.sim.runFor(ofMillis(200));
        assertThat(pair.server.receipts).containsEntry(7L, Receipt.DELIVERED);

        pair.server.connection.close("flood");
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.server.closes).hasSize(1);
        assertThat(pair.server.endpoint.memoryInUseBytes()).isZero();
    }

    @Test
    void aPeerThatUsesUpItsShareOfMemoryIsTooSlowToo() {
        Pair pair = Pair.withSeed(1)
                .both(SlowReaderTest::smallWindows)
                .server(builder -> builder.set(Limits.MEMORY_BYTES, 600_000L)
                        .set(Limits.CHANNEL_QUEUE_BYTES, 1 << 20)
                        .set(Timing.SLOW_PEER_TIMEOUT, ofSeconds(2)))
                .connect();
        pair.client.polling = false;
        pair.server.flood(ORDERED, 10_000, 1000);
        pair.sim.runFor(ofSeconds(4));

        assertThat(pair.server.closes).extracting(CloseReason::cause).containsExactly(CloseReason.Cause.TOO_SLOW);
    }

    @Test
    void aMessageExpiresBehindOneThatWaitsForCredit() {
        Pair pair = Pair.withSeed(1).both(SlowReaderTest::smallWindows).connect();
        pair.server.polling = false;
        IntStream.range(0, 40).forEach(i -> pair.client.send(ORDERED, i, 1000));
        pair.client.sendTagged(ORDERED, 40, 5000, ofMillis(100));
        pair.client.send(ORDERED, 41, 1000);
        pair.sim.runFor(ofSeconds(2));
        assertThat(pair.client.receipts).containsEntry(40L, Receipt.EXPIRED);

        pair.server.polling = true;
        pair.runUntilServerHas(41, ofSeconds(5));
        assertThat(pair.server.numbers(ORDERED)).endsWith(39, 41);
    }
}
