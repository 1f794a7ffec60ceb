package io.tickwire.connection;

import static io.tickwire.connection.Pair.LATEST;
import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.EndpointMeter;
import io.tickwire.Handler;
import io.tickwire.Protocol;
import io.tickwire.Receipt;
import io.tickwire.Room;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The small calls that save a game its own bookkeeping. */
class GameHelpersTest {
    private static final Handler DEAF = (connection, message) -> {};
    private static final Channel CHAT = Channel.reliable("chat").withInboundLimit(20);

    @Test
    void aRoomListsAndReachesThoseWhomItsHandlerHasSeenCome() {
        Pair pair = Pair.connect();
        Side second = pair.addClient(1);
        pair.sim.runFor(Pair.RTT);
        Endpoint server = pair.server.endpoint;
        List<Connection> both = server.connections();
        assertThat(both).isEqualTo(pair.server.connections).hasSize(2).isSameAs(server.connections());

        Room room = server.newRoom();
        both.get(1).moveTo(room);
        assertThat(server.connections()).containsExactly(both.get(0));
        assertThat(room.connections()).isEmpty();
        room.poll(DEAF, 10);
        assertThat(room.sendToAll(ORDERED, pair.server.message(7, 20).byteArray()))
                .isOne();
        pair.sim.runFor(Pair.RTT);
        assertThat(second.numbers(ORDERED)).containsExactly(7);
        assertThat(pair.client.received).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(() -> room.sendToAll(CHAT, new byte[1]));

        room.close();
        pair.sim.runFor(Pair.RTT);
        both.get(0).close("bye");
        List<Connection> refused = new ArrayList<>();
        server.sendToAll(
                ORDERED, new byte[] {1}, 0, 1, Connection.NO_RECEIPT, (connection, result) -> refused.add(connection));
        pair.sim.runFor(ofSeconds(1));
        assertThat(refused).containsExactly(both.get(0));
        assertThat(server.connections()).containsExactly(both.get(1));
        assertThat(room.connections()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"OWN_THREAD", "CALLER"})
    void aWakeUpEndsTheWaitThatIsRunningOrTheNext(Threading threading) throws Exception {
        try (Endpoint endpoint =
                Endpoint.builder(Pair.PROTOCOL).threading(threading).open()) {
            for (Room room : List.of(endpoint, endpoint.newRoom())) {
                for (int delayMs : new int[] {0, 0, 1, 20}) {
                    CompletableFuture<Integer> poll =
                            CompletableFuture.supplyAsync(() -> room.poll(DEAF, 1, ofMinutes(5)));
                    Thread.sleep(delayMs);
                    room.wakeUp();
                    assertThat(poll.get(1, TimeUnit.MINUTES)).isZero();
                }
                long startNs = System.nanoTime();
                room.poll(DEAF, 1, ofMillis(20));
                assertThat(System.nanoTime() - startNs)
                        .as("a wake-up is used up")
                        .isGreaterThanOrEqualTo(20_000_000);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, 5000})
    void aMessageIsCopiedWholeOrNotAtAll(int length) {
        Pair pair = Pair.connect();
        byte[] array = new byte[length + 3];
        List<ByteBuffer> buffers =
                List.of(ByteBuffer.allocate(length + 9).position(6).slice(), ByteBuffer.allocateDirect(length + 3));
        pair.server.game = message -> {
            assertThat(message.copyTo(array, 3)).isEqualTo(length);
            buffers.forEach(buffer -> message.copyTo(buffer.position(3)));
            assertThatExceptionOfType(IndexOutOfBoundsException.class).isThrownBy(() -> message.copyTo(array, 4));
            assertThatExceptionOfType(ReadOnlyBufferException.class)
                    .isThrownBy(() ->
                            message.copyTo(buffers.get(1).asReadOnlyBuffer().clear()));
            if (length > 0) {
                assertThatExceptionOfType(BufferOverflowException.class)
                        .isThrownBy(() -> message.copyTo(buffers.get(1)));
            }
        };
        byte[] sent = pair.client.message(1, length).byteArray();
        pair.client.connection.send(ORDERED, sent);
        pair.runUntilServerHas(1, ofSeconds(1));

        assertThat(Arrays.copyOfRange(array, 3, array.length)).isEqualTo(sent);
        assertThat(buffers)
                .allSatisfy(buffer -> assertThat(buffer.flip().position(3)).isEqualTo(ByteBuffer.wrap(sent)));
    }

    @Test
    void eachChannelsMessagesAndBytesAreCountedOnceThroughLoss() {
        Pair pair = Pair.connect();
        pair.bothWays(link -> link.loss(0.2).duplicate(0.2));
        int[] lengths = {0, 20, 127, 128, 900, 30_000};
        Arrays.stream(lengths).forEach(length -> pair.client.send(ORDERED, 0, length));
        pair.client.send(Pair.UNORDERED, 0, 50);
        pair.runUntilServerHas(lengths.length + 1, ofSeconds(20));

        long bytes = Arrays.stream(lengths).sum();
        assertThat(List.of(
                        pair.client.stats().messagesSent(ORDERED),
                        pair.server.stats().messagesReceived(ORDERED)))
                .containsOnly(6L);
        assertThat(List.of(
                        pair.client.stats().bytesSent(ORDERED),
                        pair.server.stats().bytesReceived(ORDERED)))
                .containsOnly(bytes);
        assertThat(pair.server.stats().messagesSent(ORDERED)).isZero();
        assertThat(meter(pair.client, "channel_bytes_sent", "ordered")).isEqualTo(bytes);
        assertThat(meter(pair.server, "channel_bytes_received", "unordered")).isEqualTo(50);
    }

    private static long meter(Side side, String name, String channel) {
        return side.endpoint.meters().stream()
                .filter(meter -> meter.name().equals(name))
                .map(EndpointMeter.Counter.class::cast)
                .filter(counter -> counter.labels().equals(Map.of("channel", channel)))
                .mapToLong(counter -> counter.value().getAsLong())
                .sum();
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 3000})
    void theDeliveredTagIsTheNewestThatGotAGoodReceipt(int length) {
        Pair pair = Pair.connect();
        pair.bothWays(link -> link.loss(0.2).reorder(0.2, ofMillis(40)));
        assertThat(pair.server.connection.deliveredTag(LATEST)).isEqualTo(Connection.NO_RECEIPT);
        for (int tick = 0; tick < 300; tick++) {
            pair.server.sendTagged(LATEST, tick, length, null);
            pair.sim.runFor(Pair.TICK);
            long newest = pair.server.receipts.entrySet().stream()
                    .filter(receipt -> receipt.getValue() == Receipt.DELIVERED)
                    .mapToLong(Map.Entry::getKey)
                    .reduce(Connection.NO_RECEIPT, Math::max);
            assertThat(pair.server.connection.deliveredTag(LATEST)).isEqualTo(newest);
        }
        assertThat(pair.server.connection.deliveredTag(LATEST)).isGreaterThan(200);
    }

    @Test
    void aChannelsLimitHoldsUpNoOtherAndLosesNothing() {
        Protocol protocol = Protocol.of("p", CHAT, ORDERED);
        Simulation sim = Simulation.withSeed(1);
        SimHost cloud = sim.host("10.0.0.1");
        SimHost home = sim.host("10.0.1.1").bothWays(link -> link.delay(ofMillis(10)));
        Endpoint server = cloud.builder(protocol).plaintext().listen(7777);
        Side client = new Side(sim, home, home.builder(protocol).open());
        List<Integer> lines = new ArrayList<>();
        int[] inputs = {0};
        boolean[] pausing = {false};
        cloud.every(
                Pair.TICK,
                () -> server.poll(
                        (connection, message) -> {
                            if (message.channel() == ORDERED) {
                                inputs[0]++;
                            } else if (pausing[0]) {
                                message.defer();
                            } else {
                                lines.add(message.buffer().getInt(0));
                            }
                        },
                        1000));
        client.endpoint.connect(Ticket.plaintext(cloud.address(7777)));
        sim.runFor(ofSeconds(1));
        for (int line = 0; line < 200; line++) {
            assertThat(client.offer(CHAT, line, line % 10 == 0 ? 2500 : 20)).isEqualTo(SendResult.QUEUED);
        }
        client.tick(ORDERED, ofMillis(10), 20);
        sim.runFor(ofSeconds(2));
        assertThat(lines).hasSizeBetween(40, 46);
        assertThat(inputs[0]).isGreaterThan(195);

        pausing[0] = true;
        sim.runFor(ofSeconds(1));
        pausing[0] = false;
        int before = lines.size();
        server.connections().get(0).resume(CHAT);
        sim.runFor(ofSeconds(1));
        assertThat(lines.size() - before).isBetween(20, 26);

        client.connection.close("bye");
        sim.runFor(ofSeconds(1));
        assertThat(lines).isEqualTo(Pair.upTo(200));
        assertThat(server.connectionCount()).isZero();
    }
}
