package io.tickwire.connection;

import static io.tickwire.connection.Pair.BULK;
import static io.tickwire.connection.Pair.LATEST;
import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.TICK;
import static io.tickwire.connection.Pair.UNORDERED;
import static io.tickwire.connection.Pair.UNRELIABLE;
import static io.tickwire.connection.Pair.upTo;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.tickwire.Channel;
import io.tickwire.Claim;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Limits;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeliveryTest {
    @Property(tries = 25, seed = "1")
    void everyModeKeepsItsPromiseOnABadLink(@ForAll long seed) {
        Pair pair = Pair.withSeed(seed).connect();
        pair.bothWays(link -> link.loss(0.15)
                .duplicate(0.1)
                .reorder(0.2, ofMillis(30))
                .jitter(ofMillis(5))
                .corrupt(0.02));
        List<Channel> channels = List.of(ORDERED, UNORDERED, UNRELIABLE, LATEST);
        for (int i = 0; i < 400; i++) {
            int length = Side.STAMP_BYTES + pair.sim.random().nextInt(i % 7 == 0 ? 4000 : 200);
            pair.client.sendTagged(channels.get(i % 4), i, length, null);
            pair.sim.runFor(ofMillis(pair.sim.random().nextInt(8)));
        }
        pair.sim.runUntil(() -> pair.client.receipts.size() == 400, ofSeconds(20));

        assertThat(pair.server.numbers(ORDERED)).hasSize(100).isSorted().doesNotHaveDuplicates();
        assertThat(pair.server.numbers(UNORDERED)).hasSize(100).doesNotHaveDuplicates();
        assertThat(pair.server.numbers(UNRELIABLE)).hasSizeBetween(30, 99).doesNotHaveDuplicates();
        assertThat(pair.server.numbers(LATEST)).isNotEmpty().isSorted().doesNotHaveDuplicates();
        Set<Long> arrived =
                pair.server.received.stream().map(m -> (long) m.number()).collect(Collectors.toSet());
        pair.client.receipts.forEach((tag, receipt) -> {
            assertThat(receipt == Receipt.DELIVERED || tag % 4 >= 2)
                    .as("reliable %d is confirmed", tag)
                    .isTrue();
            assertThat(receipt != Receipt.DELIVERED || arrived.contains(tag))
                    .as("%d is truthful", tag)
                    .isTrue();
        });
        pair.sim.runFor(ofSeconds(8));
        assertThat(pair.client.endpoint.memoryInUseBytes()).isZero();
        assertThat(pair.server.endpoint.memoryInUseBytes()).isZero();
        assertThat(pair.sim.warnings()).isEmpty();
    }

    @Test
    void aGapHoldsBackItsOwnOrderedChannelOnly() {
        Pair pair = Pair.connect();
        pair.up.dropNext(1);
        pair.client.send(ORDERED, 0, 20);
        pair.client.send(UNORDERED, 0, 20);
        pair.sim.runFor(ofMillis(1));
        pair.client.send(ORDERED, 1, 20);
        pair.client.send(UNORDERED, 1, 20);
        pair.client.send(BULK, 0, 20);
        pair.sim.runFor(ofMillis(30));

        assertThat(pair.server.numbers(ORDERED)).isEmpty();
        assertThat(pair.server.numbers(UNORDERED)).containsExactly(1);
        assertThat(pair.server.numbers(BULK)).containsExactly(0);
        pair.sim.runFor(ofMillis(60));
        assertThat(pair.server.numbers(ORDERED)).containsExactly(0, 1);
        assertThat(pair.server.numbers(UNORDERED)).containsExactly(1, 0);
    }

    @Test
    void latestReplacesWhatIsUnsentAndNeverGoesBack() {
        Pair pair = Pair.connect();
        pair.up.reorder(1, ofMillis(20));
        pair.client.sendTagged(LATEST, 0, 20, null);
        pair.client.sendTagged(LATEST, 1, 20, null);
        pair.sim.runFor(ofMillis(1));
        pair.up.reorder(0, Duration.ZERO);
        pair.client.sendTagged(LATEST, 2, 20, null);
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.server.numbers(LATEST)).containsExactly(2);
        assertThat(pair.client.receipts)
                .isEqualTo(Map.of(0L, Receipt.NOT_CONFIRMED, 1L, Receipt.NOT_CONFIRMED, 2L, Receipt.DELIVERED));
    }

    @Test
    void higherPriorityGetsMoreAndTheLowestIsNotStarved() {
        Pair pair = Pair.connect();
        pair.up.rate(2_000_000, 50_000);
        pair.client.flood(ORDERED, Integer.MAX_VALUE, 1000);
        pair.client.flood(BULK, Integer.MAX_VALUE, 1000);
        pair.sim.runFor(ofSeconds(10));

        assertThat(pair.server.numbers(BULK).size()).isBetween(10, 40);
        assertThat(pair.server.numbers(ORDERED)).hasSizeGreaterThan(2000);
    }

    @ParameterizedTest
    @CsvSource({"1048576, 1048576", "1048576, 5000", "300, 1048576"})
    void everySizeFailsAtOnceOrArrives(int senderLimit, int receiverLimit) {
        Pair pair = Pair.withSeed(1)
                .client(builder -> builder.set(Limits.MAX_MESSAGE_BYTES, senderLimit))
                .server(builder -> builder.set(Limits.MAX_MESSAGE_BYTES, receiverLimit))
                .connect();
        int max = Math.min(senderLimit, receiverLimit);
        int whole = pair.client.connection.maxUnfragmentedBytes();
        for (Channel channel : List.of(ORDERED, UNORDERED, UNRELIABLE, LATEST)) {
            for (int length : new int[] {0, 1, 127, 128, whole, whole + 1, whole + 3, max - 1, max, max + 1}) {
                pair.server.received.clear();
                if (length > max && max < senderLimit) {
                    assertThat(pair.client.offer(channel, 0, length)).isEqualTo(SendResult.TOO_LARGE);
                } else if (length > max) {
                    assertThatThrownBy(() -> pair.client.offer(channel, 0, length))
                            .hasMessage("message length=%d must be from 0 to %d", length, max);
                } else {
                    pair.client.send(channel, 0, length);
                    pair.runUntilServerHas(1, ofSeconds(3));
                    assertThat(pair.server.received.remove(0).length()).isEqualTo(length);
                }
                pair.client.send(channel, 1, 10);
                pair.runUntilServerHas(1, ofSeconds(1));
                assertThat(pair.server.received.get(0).length()).isEqualTo(10);
            }
        }
    }

    @Test
    void everyKindOfSourceIsCopiedAsGiven() {
        Pair pair = Pair.connect();
        Connection connection = pair.client.connection;
        for (int length : new int[] {100, 5000}) {
            byte[] padded = new byte[length + 9];
            pair.client.message(7, length).getBytes(0, padded, 3, length);
            ByteBuffer direct = ByteBuffer.allocateDirect(padded.length)
                    .put(padded)
                    .position(3)
                    .limit(3 + length);
            connection.send(ORDERED, padded, 3, length);
            connection.send(ORDERED, ByteBuffer.wrap(padded, 3, length).asReadOnlyBuffer());
            connection.send(ORDERED, direct);
            assertThat(direct.position()).isEqualTo(3);
        }
        Claim claim = Claim.create();
        connection.claim(ORDERED, 50, claim);
        claim.abort();
        connection.claim(ORDERED, 500, claim);
        claim.buffer().putBytes(0, pair.client.message(7, 200), 0, 200);
        claim.commit(200, 42);
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.server.received)
                .extracting(Side.Received::length)
                .containsExactly(100, 100, 100, 5000, 5000, 5000, 200);
        assertThat(pair.server.numbers(ORDERED)).containsOnly(7);
        assertThat(pair.client.receipts).isEqualTo(Map.of(42L, Receipt.DELIVERED));
        assertThat(pair.client.stats().queuedBytes()).isZero();
        assertThatThrownBy(() -> claim.commit(1)).hasMessageContaining("holds no space");
        assertThatThrownBy(() -> connection.send(ORDERED, new byte[4], 2, 3))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> connection.send(Channel.reliable("other"), new byte[1]))
                .hasMessageContaining("other");
    }

    @Test
    void withManualFlushATickIsOneDatagram() {
        Pair pair = Pair.withSeed(1).client(Endpoint.Builder::manualFlush).connect();
        long before = pair.up.offered().datagrams();
        for (Channel channel : List.of(ORDERED, UNORDERED, UNRELIABLE, LATEST, ORDERED)) {
            pair.client.send(channel, 0, 50);
            pair.sim.runFor(ofMillis(20));
        }
        assertThat(pair.server.received).isEmpty();
        pair.client.endpoint.flush();
        pair.client.send(ORDERED, 1, 50);
        pair.sim.runFor(ofMillis(200));

        assertThat(pair.server.received).hasSize(5);
        assertThat(pair.up.offered().datagrams() - before).isEqualTo(1);
    }

    @Test
    void anEchoedTickCostsOneDatagramEachWayWithinTheByteBudget() {
        Pair pair = Pair.withSeed(1).encrypted().connect();
        List<Integer> overheads = new ArrayList<>();
        pair.server.tick(ORDERED, TICK, 100);
        pair.client.tick(ORDERED, TICK, 100);
        pair.sim.runFor(ofSeconds(1));
        int repeatBytes = 103;
        pair.up.tap(datagram -> overheads.add(datagram.length() - 100 - repeatBytes));
        pair.sim.runFor(ofSeconds(10));

        assertThat(overheads).hasSizeBetween(599, 601);
        assertThat(overheads.stream().filter(bytes -> bytes > 48))
                .as("a report, an ACK2 and credit each second")
                .hasSizeLessThan(36);
    }

    @Test
    void eachFurtherSmallMessageCostsOneByte() {
        Pair pair = Pair.connect();
        List<Integer> lengths = new ArrayList<>();
        pair.up.tap(datagram -> lengths.add(datagram.length()));
        pair.client.send(ORDERED, 0, 20);
        pair.sim.runFor(ofMillis(1));
        upTo(11).forEach(i -> pair.client.send(ORDERED, i, 20));
        pair.sim.runFor(ofMillis(1));

        assertThat(lengths).hasSize(2);
        assertThat(lengths.get(1) - lengths.get(0)).isBetween(0, 10 * 21);
    }

    @Test
    void arrivalTimeIsTheDatagramsNotThePolls() {
        Pair pair = Pair.connect();
        pair.server.polling = false;
        long sentNs = pair.server.endpoint.nanoTime();
        pair.client.send(ORDERED, 0, 20);
        pair.sim.runFor(ofMillis(300));
        pair.server.endpoint.poll(pair.server, 10);

        assertThat(pair.server.received.get(0).arrivalNs() - sentNs).isCloseTo(25_000_000, within(100_000L));
    }
}
