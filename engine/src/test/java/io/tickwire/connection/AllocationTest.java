package io.tickwire.connection;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.tickwire.Channel;
import io.tickwire.Claim;
import io.tickwire.Connection;
import io.tickwire.ConnectionStats;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.SendResult;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllocationTest {
    private static final List<Channel> CHANNELS = Pair.PROTOCOL.channels();

    /** Sends on every channel, in every way, and echoes. It makes no garbage of its own. */
    private static final class Player implements Handler {
        private final UnsafeBuffer payload = new UnsafeBuffer(new byte[5000]);
        private final Duration timeToLive = ofMillis(60);
        private final Claim claim = Claim.create();
        private long sum;
        private long tick;
        private long messages;

        void play(Connection connection, int messagesPerChannel) {
            for (int i = 0; i < CHANNELS.size() * messagesPerChannel; i++) {
                Channel channel = CHANNELS.get(i % CHANNELS.size());
                int length = ++tick % 37 == 0 ? 5000 : 40;
                connection.send(channel, payload, 0, length, tick, tick % 11 == 0 ? timeToLive : null);
            }
            connection.send(Pair.ORDERED, payload.byteArray(), 0, 30);
            if (connection.claim(Pair.ORDERED, 20, claim) == SendResult.QUEUED) {
                claim.commit(20);
            }
            ConnectionStats stats = connection.stats();
            sum += stats.rttNs()
                    + stats.jitterNs()
                    + stats.queuedBytes()
                    + stats.clockOffsetNs()
                    + (long) stats.lossRate();
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            messages++;
            sum += message.arrivalNs();
        }
    }

    @ParameterizedTest
    @CsvSource({"0, true", "0.1, true", "0.1, false"})
    void aWarmEngineAllocatesNothing(double loss, boolean encrypted) {
        Pair pair = (encrypted ? Pair.withSeed(1).encrypted() : Pair.withSeed(1)).connect();
        Player player = new Player();
        int[] load = {12};
        for (Side side : List.of(pair.client, pair.server)) {
            side.polling = false;
            side.host.every(Pair.TICK, () -> {
                side.endpoint.poll(player, 4096);
                player.play(side.connection, load[0]);
            });
        }
        // Rings and pools grow to their high-water mark, so the warm-up is harder than the measurement.
        pair.bothWays(link -> link.loss(2 * loss).duplicate(loss).reorder(loss, ofMillis(10)));
        pair.sim.runFor(ofSeconds(30));
        pair.bothWays(link -> link.loss(loss));
        load[0] = 3;
        Duration span = ofSeconds(30);
        pair.sim.runFor(span);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long messagesBefore = 0;
        long allocated = Long.MAX_VALUE;
        for (int round = 0; round < 5 && allocated > 0; round++) { // The compiler may allocate as it replaces code.
            messagesBefore = player.messages;
            long bytesBefore = threads.getCurrentThreadAllocatedBytes();
            pair.sim.runFor(span);
            allocated = threads.getCurrentThreadAllocatedBytes() - bytesBefore;
        }

        assertThat(player.messages - messagesBefore).isGreaterThan(50_000);
        assertThat(allocated).isZero();
    }
}
