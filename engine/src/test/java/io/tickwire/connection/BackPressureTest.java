package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.UNORDERED;
import static io.tickwire.connection.Pair.UNRELIABLE;
import static io.tickwire.connection.Pair.upTo;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import io.tickwire.Timing;
import io.tickwire.sim.Simulation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BackPressureTest {
    private static Pair.Setup smallWindows() {
        return Pair.withSeed(1)
                .both(builder -> builder.set(Limits.MAX_MESSAGE_BYTES, 10_000)
                        .set(Limits.WINDOW_BLOCKS, 32)
                        .set(Limits.CHANNEL_QUEUE_BYTES, 20_000));
    }

    @Test
    void aSlowApplicationClosesTheWindowAndLosesNothing() {
        Pair pair = smallWindows().connect();
        pair.bothWays(link -> link.loss(0.1));
        pair.server.polling = false;
        pair.client.flood(ORDERED, 300, 10_000);
        pair.sim.runFor(ofSeconds(60));

        assertThat(pair.server.endpoint.memoryInUseBytes()).isBetween(20_000L, 50_000L);
        assertThat(pair.client.offer(ORDERED, 0, 1)).isEqualTo(SendResult.BACK_PRESSURED);
        assertThat(pair.client.stats().queueAgeNs(ORDERED))
                .isGreaterThan(ofSeconds(55).toNanos());
        assertThat(pair.client.offer(UNORDERED, 0, 20))
                .as("other channels are open")
                .isEqualTo(SendResult.QUEUED);
        pair.client.writable.clear();
        pair.server.polling = true;
        pair.runUntilServerHas(301, ofSeconds(60));
        assertThat(pair.server.numbers(ORDERED)).isEqualTo(upTo(300));
        assertThat(pair.client.writable).isNotEmpty().containsOnly(ORDERED);
        assertThat(pair.server.counter("dropped_beyond_window")).isZero();
    }

    @Test
    void anUnreliableMessageThatASlowApplicationMissesIsNotConfirmed() {
        Pair pair = smallWindows().connect();
        pair.server.polling = false;
        for (int i = 0; i < 50; i++) {
            pair.client.sendTagged(UNRELIABLE, i, 100, null);
            pair.sim.runFor(ofMillis(5));
        }
        pair.sim.runFor(ofSeconds(2));
        pair.server.endpoint.poll(pair.server, 100);

        assertThat(pair.server.numbers(UNRELIABLE)).isEqualTo(upTo(32));
        assertThat(pair.client.receipts)
                .hasSize(50)
                .allSatisfy((tag, receipt) ->
                        assertThat(receipt).isEqualTo(tag < 32 ? Receipt.DELIVERED : Receipt.NOT_CONFIRMED));
    }

    @Test
    void aRelayThatDefersNeedsNoOutbox() {
        Pair pair = smallWindows().connect();
        pair.down.rate(1_000_000, 20_000);
        pair.server.polling = false;
        int[] deferrals = {0};
        Handler echo = new Handler() {
            @Override
            public void onMessage(Connection connection, Message message) {
                if (connection.send(message) == SendResult.BACK_PRESSURED) {
                    deferrals[0]++;
                    message.defer();
                }
            }

            @Override
            public void onWritable(Connection connection, Channel channel) {
                connection.resume(channel);
            }
        };
        pair.server.host.afterEachStep(() -> pair.server.endpoint.poll(echo, 100));
        pair.client.flood(ORDERED, 1000, 300);
        pair.client.flood(UNORDERED, 100, 3000);
        pair.client.polling = false;
        pair.sim.runFor(ofSeconds(3));
        pair.client.polling = true;
        pair.sim.runUntil(() -> pair.client.received.size() == 1100, ofSeconds(10));

        assertThat(deferrals[0]).as("the test reaches back-pressure").isPositive();
        assertThat(pair.client.numbers(ORDERED)).isEqualTo(upTo(1000));
        assertThat(pair.client.numbers(UNORDERED)).containsExactlyInAnyOrderElementsOf(upTo(100));
    }

    @Test
    void oneStalledPlayerIsNamedThenClosedAndBlocksNobody() {
        Pair pair = smallWindows()
                .server(builder -> builder.set(Timing.SLOW_PEER_TIMEOUT, ofSeconds(2)))
                .connect();
        Connection stalled = pair.server.connection;
        pair.client.polling = false;
        Side healthy = pair.addClient(1);
        pair.sim.runUntil(() -> pair.server.opens == 2, ofSeconds(1));
        List<Connection> everyone = List.of(stalled, pair.server.connection);
        Map<SendResult, Connection> refusals = new LinkedHashMap<>();
        for (int i = 0; i < 300; i++) {
            pair.server.endpoint.sendToAll(
                    everyone, ORDERED, pair.server.message(i, 1000), 0, 1000, (to, why) -> refusals.put(why, to));
            pair.sim.runFor(Pair.TICK);
        }
        pair.sim.runFor(Pair.RTT);

        assertThat(healthy.numbers(ORDERED)).isEqualTo(upTo(300));
        assertThat(refusals).isEqualTo(Map.of(SendResult.BACK_PRESSURED, stalled, SendResult.CLOSED, stalled));
        assertThat(pair.server.closes).extracting(CloseReason::cause).containsExactly(CloseReason.Cause.TOO_SLOW);
    }

    @Test
    void pollingTakesPeersInTurn() {
        Pair pair = Pair.connect();
        Side quiet = pair.addClient(1);
        pair.sim.runFor(ofMillis(100));
        pair.server.polling = false;
        pair.client.flood(ORDERED, 10_000, 20);
        pair.sim.runFor(ofSeconds(1));
        quiet.send(UNORDERED, 0, 20);
        pair.sim.runFor(ofMillis(100));

        assertThat(pair.server.endpoint.poll(pair.server, 40)).isEqualTo(40);
        assertThat(pair.server.numbers(UNORDERED)).containsExactly(0);
    }

    @Test
    void theInboundLimitSlowsAPeerWithoutLoss() {
        Pair pair = Pair.withSeed(1)
                .server(builder -> builder.set(Limits.INBOUND_MESSAGES_PER_SECOND, 100))
                .connect();
        pair.server.host.every(Pair.TICK, () -> {});
        pair.client.flood(ORDERED, 500, 20);
        pair.sim.runFor(ofSeconds(2));
        assertThat(pair.server.received).hasSizeBetween(200, 230);
        pair.sim.runFor(ofSeconds(3));

        assertThat(pair.server.numbers(ORDERED)).isEqualTo(upTo(500));
    }

    @Test
    void aSenderThatKeepsAChannelFullNeedsNoFlush() {
        Pair pair = Pair.withSeed(1)
                .client(builder -> builder.manualFlush().set(Limits.CHANNEL_QUEUE_BYTES, 20_000))
                .connect();
        pair.up.rate(2_000_000, 30_000);
        pair.client.host.every(ofMillis(1), () -> {
            while (pair.client.offer(ORDERED, 0, 1000) == SendResult.QUEUED) {
                // Only a refusal ends the burst.
            }
        });

        pair.sim.runFor(ofSeconds(3));

        assertThat(pair.server.received).hasSizeGreaterThan(400);
    }

    @Test
    void badSettingsAreRefusedByName() {
        Endpoint.Builder builder = Simulation.withSeed(1).host("10.0.0.1").builder(Pair.PROTOCOL);

        assertThatThrownBy(() -> builder.set(Limits.DATAGRAM_BYTES, 500))
                .hasMessage("datagramBytes=500 must be from 1200 to 8972");

        assertThatThrownBy(() -> builder.listen(1)).hasMessageContaining("key(...) or plaintext()");
        assertThatThrownBy(() -> builder.set(Limits.MEMORY_BYTES, 1L << 20).open())
                .hasMessageContaining("memoryBytes=1048576 must be at least 6 times maxMessageBytes=1048576");
        assertThatThrownBy(() -> builder.set(Timing.KEEP_ALIVE, ofSeconds(10)).open())
                .hasMessageContaining("keepAlive=10s must be below idleTimeout=10s");
        assertThatThrownBy(() -> Protocol.of("game", ORDERED, Channel.latest("ordered")))
                .hasMessageContaining("two channels named ordered");
    }
}
