package io.tickwire.connection;

import static io.tickwire.connection.Figures.print;
import static io.tickwire.connection.Pair.BULK;
import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.UNORDERED;
import static io.tickwire.connection.Pair.UNRELIABLE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Connection;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No player or channel holds up another, when memory or the link is short. */
class IsolationTest {
    private static final int MEBIBYTE = 1 << 20;

    private static Pair.Setup smallPool() {
        return Pair.withSeed(1).server(builder -> builder.set(Limits.MEMORY_BYTES, 16L * MEBIBYTE));
    }

    private static List<Side> addClients(Pair pair, int count) {
        return IntStream.rangeClosed(1, count).mapToObj(pair::addClient).toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deferredUploadsHoldUpNoOtherChannel(boolean baseWire) {
        Pair pair = smallPool().baseWire(baseWire).connect();
        List<Side> clients = addClients(pair, 12);
        pair.server.game = message -> {
            if (message.channel() == UNORDERED) {
                message.defer();
            }
        };
        clients.forEach(client -> client.flood(UNORDERED, Integer.MAX_VALUE, 20_000));
        pair.sim.runFor(ofSeconds(5));
        clients.forEach(client -> client.tick(ORDERED, ofMillis(50), 100));
        pair.sim.runFor(ofSeconds(5));

        assertThat(pair.server.numbers(ORDERED)).hasSizeGreaterThan(12 * 98);
        assertThat(pair.server.latencyMs(ORDERED, 0, 100)).isLessThan(3 * 50);
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 20_000})
    void stalledChannelsThatComeOneByOneLeaveRoomForSmallMessages(int length) {
        Pair pair = Pair.withSeed(1)
                .both(builder -> builder.set(Limits.MEMORY_BYTES, 3L * MEBIBYTE).set(Limits.MAX_MESSAGE_BYTES, 20_000))
                .connect();
        Connection player = pair.server.connection;
        pair.server.game = message -> {
            if (message.channel() == UNORDERED) {
                message.defer();
            }
        };
        for (int number = 1; number <= 120; number++) {
            Side client = pair.addClient(number);
            pair.sim.runFor(Pair.RTT);
            client.game = Message::defer;
            for (int bytes = 0; bytes < 80_000; bytes += length) {
                client.offer(UNORDERED, 0, length);
                pair.server.offer(UNORDERED, 0, length);
            }
        }
        pair.server.connection = player;
        pair.client.tick(ORDERED, Pair.TICK, 100);
        pair.server.tick(ORDERED, Pair.TICK, 100);
        pair.sim.runFor(ofSeconds(1));

        for (Side side : List.of(pair.server, pair.client)) {
            assertThat(side.numbers(ORDERED)).hasSizeGreaterThan(55);
            assertThat(side.latencyMs(ORDERED, 0, 100)).isLessThan(50);
        }
    }

    @Test
    void aChannelThatIsTurnedAwayHoldsUpNoOtherChannelsReceipts() {
        Pair pair = smallPool().baseWire(true).connect();
        pair.server.game = message -> {
            if (message.channel() == UNORDERED) {
                message.defer();
            }
        };
        pair.client.flood(UNORDERED, Integer.MAX_VALUE, 20_000);
        pair.sim.runUntil(() -> pair.server.counter("dropped_no_memory") > 0, ofSeconds(10));
        pair.sim.runFor(ofSeconds(1));
        pair.client.sendTagged(ORDERED, 1, 100, null);
        pair.sim.runFor(ofMillis(500));

        assertThat(pair.client.receipts).containsEntry(1L, Receipt.DELIVERED);
    }

    @Test
    void largeMessagesThatOutgrowThePoolDelayNoInput() {
        Pair pair = smallPool().connect();
        List<Side> clients = addClients(pair, 25);
        clients.forEach(client -> client.tick(ORDERED, ofMillis(50), 100));
        clients.forEach(client -> client.send(BULK, 0, MEBIBYTE));
        pair.sim.runUntil(() -> pair.server.numbers(BULK).size() == 25, ofSeconds(20));

        assertThat(pair.server.latencyMs(ORDERED, 0, 100)).isLessThan(25 + 50);
        assertThat(pair.server.counter("dropped_no_memory")).isZero();
    }

    @Test
    void aLargeTickServesTheLastPlayerToo() {
        Pair pair = Pair.withSeed(1).connect();

        List<Side> clients = addClients(pair, 200);
        for (int tick = 0; tick < 5; tick++) {
            assertThat(pair.server.connections)
                    .extracting(player -> player.send(UNRELIABLE, pair.server.message(0, 1000), 0, 1000))
                    .containsOnly(SendResult.QUEUED);
            pair.sim.runFor(ofMillis(200));
        }

        assertThat(clients).allSatisfy(client -> assertThat(client.received).hasSize(5));
    }

    @ParameterizedTest
    @ValueSource(ints = {4000, 8000, 20_000})
    void overloadWithATimeToLiveShedsWholeMessages(int length) {
        Pair pair = Pair.connect();
        pair.up.rate(2_000_000, 30_000);
        int[] next = {0};
        pair.client.host.every(
                ofMillis(length / 400), () -> pair.client.sendTagged(ORDERED, next[0]++, length, ofMillis(300)));
        pair.sim.runFor(ofSeconds(3));

        assertThat(print("Mbit/s of whole messages, of 2", pair.goodputMbps(ofSeconds(10))))
                .isGreaterThan(1.4);
    }

    @Test
    void creditThatMemoryKeepsNarrowCostsNoDatagrams() {
        Pair pair = smallPool().connect();
        List<Side> clients = addClients(pair, 60);
        clients.forEach(client -> client.tick(ORDERED, Pair.TICK, 100));
        pair.server.host.every(
                Pair.TICK, () -> pair.server.connections.forEach(player -> player.send(UNRELIABLE, new byte[20])));
        pair.sim.runFor(ofSeconds(4));
        long before = pair.server.counter("datagrams_sent");
        pair.sim.runFor(ofSeconds(3));

        assertThat(pair.server.counter("datagrams_sent") - before).isLessThan(61 * 183);
    }

    @Test
    void aLoneLargeMessageWaitsOneRoundTripForCredit() {
        double askedMs = print("1 MiB with a request, ms", msToDeliver(Pair.withSeed(1)));
        double unbackedMs =
                print("1 MiB on the base wire, ms", msToDeliver(Pair.withSeed(1).baseWire(true)));

        assertThat(askedMs - unbackedMs).isLessThanOrEqualTo(Pair.RTT.toMillis() + 1);
    }

    private static double msToDeliver(Pair.Setup setup) {
        Pair pair = setup.connect();
        pair.up.rate(100_000_000, 625_000);
        pair.client.send(ORDERED, 0, MEBIBYTE);
        pair.runUntilServerHas(1, ofSeconds(5));
        return pair.server.latencyMs(ORDERED, 0, 100);
    }
}
