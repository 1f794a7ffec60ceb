package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.TICK;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.Room;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import io.tickwire.transfer.Transfers;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Rooms on the simulator. */
class RoomTest {
    private final List<String> log = new ArrayList<>();
    private Consumer<Message> game = message -> {};
    private String polled = "";

    /** Logs each event with the name of the room that is being polled. */
    private final class Logger implements Handler, TransferListener {
        @Override
        public void onOpen(Connection connection) {
            note("open");
        }

        @Override
        public void onEnter(Connection connection) {
            note("enter");
        }

        @Override
        public void onLeave(Connection connection) {
            note("leave");
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            note("message " + message.buffer().getInt(message.offset()));
            game.accept(message);
        }

        @Override
        public void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {
            note("receipt " + tag);
        }

        @Override
        public void onWritable(Connection connection, Channel channel) {
            note("writable");
        }

        @Override
        public void onClose(Connection connection, CloseReason reason) {
            note("close");
        }

        @Override
        public void onCompleted(Transfer transfer) {
            note("completed");
        }

        @Override
        public void onAborted(Transfer transfer, AbortReason reason) {
            note("aborted");
        }
    }

    private void note(String event) {
        log.add(polled + " " + event);
    }

    private int poll(String name, Room room) {
        polled = name;
        return room.poll(new Logger(), 100);
    }

    /** A side polls after each step of its host, and an agent without a thread takes no steps of its own. */
    private static Pair.Setup stepping(int seed) {
        return Pair.withSeed(seed).hosts(host -> host.every(ofMillis(1), () -> {}));
    }

    private static Pair quietServer(Consumer<Endpoint.Builder> change) {
        Pair pair = Pair.withSeed(1).server(change).connect();
        pair.server.polling = false;
        return pair;
    }

    @Test
    void aMoveInAHandlerSendsTheVeryNextEventToTheNewRoom() {
        Pair pair = quietServer(builder -> {});
        Connection player = pair.server.connection;
        Room match = pair.server.endpoint.newRoom();
        IntStream.range(0, 3).forEach(number -> pair.client.send(ORDERED, number, 20));
        pair.sim.runFor(ofSeconds(1));
        game = message -> player.moveTo(polled.equals("lobby") ? match : player.endpoint());

        poll("lobby", player.endpoint());
        assertThat(player.room()).isSameAs(match);
        poll("match", match);
        game = message -> {};
        poll("lobby", player.endpoint());

        assertThat(log)
                .containsExactly(
                        "lobby message 0",
                        "lobby leave",
                        "match enter",
                        "match message 1",
                        "match leave",
                        "lobby enter",
                        "lobby message 2");
    }

    @Test
    void receiptsWritabilityDeferredMessagesAndTheCloseFollow() {
        Pair pair = quietServer(builder -> builder.set(Limits.CHANNEL_QUEUE_BYTES, 1));
        Connection player = pair.server.connection;
        Room match = pair.server.endpoint.newRoom();
        pair.client.send(ORDERED, 5, 20);
        pair.sim.runFor(ofSeconds(1));
        game = Message::defer;
        poll("lobby", player.endpoint());
        game = message -> {};
        pair.server.sendTagged(ORDERED, 7, 20, null);
        assertThat(pair.server.offer(ORDERED, 8, 20)).isEqualTo(SendResult.BACK_PRESSURED);
        pair.sim.runFor(ofSeconds(1));

        player.moveTo(match);
        poll("match", match);
        assertThat(log).containsExactly("lobby message 5", "match enter", "match writable", "match receipt 7");
        player.resume(ORDERED);
        poll("match", match);
        poll("match", match);
        pair.client.connection.close("bye");
        pair.sim.runFor(ofSeconds(1));
        poll("match", match);
        poll("lobby", player.endpoint());

        assertThat(log).endsWith("match receipt 7", "match message 5", "match close", "lobby leave");
        assertThat(player.moveTo(player.endpoint())).isFalse();
        assertThat(player.endpoint().connectionCount()).isZero();
    }

    @Test
    void transfersCallBackInTheRoomOrInTheEndpointOnceThatHasClosed() {
        Pair pair = quietServer(builder -> {});
        Connection player = pair.server.connection;
        Room match = pair.server.endpoint.newRoom();
        Transfers<Connection> transfers = Transfers.of(pair.server.endpoint);
        transfers.receive(1, 1 << 20, offer -> {
            note("offer");
            offer.accept(new UnsafeBuffer(new byte[(int) offer.size()]), new Logger());
        });
        Transfers.of(pair.client.endpoint)
                .send(pair.client.connection, 1, new UnsafeBuffer(new byte[50_000]), done -> {});
        pair.sim.runFor(ofMillis(200));

        player.moveTo(match);
        for (int i = 0; i < 100; i++) {
            poll("match", match);
            poll("lobby", player.endpoint());
            pair.sim.runFor(TICK);
        }
        player.kick(1, "out");
        pair.sim.runFor(ofSeconds(1));
        poll("match", match);
        transfers.send(player, 1, new UnsafeBuffer(new byte[10]), new Logger());
        pair.sim.runFor(ofSeconds(1));
        match.close();
        transfers.send(player, 1, new UnsafeBuffer(new byte[10]), new Logger());
        pair.sim.runFor(ofSeconds(1));
        poll("lobby", player.endpoint());

        assertThat(log)
                .containsExactly(
                        "match enter",
                        "match offer",
                        "lobby leave",
                        "match completed",
                        "match close",
                        "lobby aborted",
                        "lobby aborted");
    }

    @ParameterizedTest
    @EnumSource(names = {"OWN_THREAD", "CALLER"})
    void aRoomFlushesOnlyItsOwnAndAStalledOneHoldsUpNoOther(Threading threading) {
        Pair pair = stepping(1)
                .server(builder -> builder.manualFlush().threading(threading))
                .connect();
        Room stalled = pair.server.endpoint.newRoom();
        Room match = pair.server.endpoint.newRoom();
        Connection stuck = pair.server.connection;
        stuck.moveTo(stalled);
        Side other = pair.addClient(1);
        pair.server.connection.moveTo(match);
        pair.client.flood(ORDERED, 10_000, 1000);
        pair.sim.runFor(ofSeconds(1));
        stuck.send(ORDERED, pair.server.message(0, 20), 0, 20);

        other.tick(ORDERED, TICK, 20);
        pair.server.host.every(TICK, () -> {
            match.poll((from, message) -> from.send(message), 100);
            match.flush();
            pair.server.endpoint.flush();
        });
        pair.sim.runFor(ofSeconds(2));

        assertThat(other.received).hasSizeGreaterThan(110);
        assertThat(other.latencyMs(ORDERED, 0, 100)).isLessThan(70);
        assertThat(pair.client.received).isEmpty();
        assertThat(pair.server.received).isEmpty();

        stalled.close();
        pair.runUntilServerHas(10_000, ofSeconds(20));
        assertThat(pair.server.numbers(ORDERED)).isEqualTo(Pair.upTo(10_000));
        assertThat(pair.client.numbers(ORDERED)).containsExactly(0);
    }

    @Test
    void aConnectionThatIsMovedBeforeItOpensOpensInItsRoom() {
        Pair pair = Pair.connect();
        Room room = pair.client.endpoint.newRoom();
        pair.client
                .endpoint
                .connect(Ticket.plaintext(pair.client.connection.remoteAddress()))
                .moveTo(room);

        assertThat(poll("room", room)).isZero();
        pair.sim.runFor(ofSeconds(1));
        poll("room", room);

        assertThat(log).containsExactly("room open", "room enter");
        assertThat(pair.client.opens).isOne();
    }

    @Test
    void anErrorIsThrownByTheRoomWhoseHandlerThrewIt() {
        Pair pair = quietServer(builder -> {});
        Room match = pair.server.endpoint.newRoom();
        pair.server.connection.moveTo(match);
        pair.client.send(ORDERED, 0, 20);
        pair.client.send(ORDERED, 1, 20);
        pair.sim.runFor(ofSeconds(1));
        Error planted = new StackOverflowError();
        game = message -> {
            throw planted;
        };

        assertThatThrownBy(() -> poll("match", match)).isSameAs(planted);
        assertThat(poll("lobby", pair.server.endpoint)).isOne();
    }

    @Test
    void refusesRoomsThatCannotTakeAConnection() {
        Pair pair = Pair.connect();
        Connection player = pair.server.connection;
        Room closed = pair.server.endpoint.newRoom();
        closed.close();
        closed.close();

        assertThat(player.moveTo(closed)).isFalse();
        assertThat(player.room()).isEqualTo(pair.server.endpoint);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> player.moveTo(pair.client.endpoint.newRoom()))
                .withMessageContaining("another endpoint");
        pair.server.endpoint.close();
        assertThatIllegalStateException().isThrownBy(pair.server.endpoint::newRoom);
    }

    @Test
    void closingTheEndpointSendsWhatRoomsHoldAndEndsTheirConnections() {
        Pair pair = quietServer(Endpoint.Builder::manualFlush);
        Room match = pair.server.endpoint.newRoom();
        pair.server.connection.moveTo(match);
        pair.sim.runFor(TICK);
        pair.server.sendTagged(ORDERED, 3, 20, null);

        pair.server.endpoint.close();
        poll("match", match);
        pair.sim.runFor(ofSeconds(1));

        assertThat(log).containsExactly("match enter", "match receipt 3", "match close");
        assertThat(pair.client.numbers(ORDERED)).containsExactly(3);
    }

    @Test
    void aWarmRoomCostsNeitherItsPollerNorTheAgentAnyGarbage() {
        Pair pair = quietServer(Endpoint.Builder::manualFlush);
        Room match = pair.server.endpoint.newRoom();
        pair.server.connection.moveTo(match);
        pair.client.polling = false;
        long[] echoes = {0};
        Handler echo = (from, message) -> from.send(message);
        Handler count = (from, message) -> echoes[0]++;
        byte[] input = new byte[40];
        pair.server.host.every(TICK, () -> {
            match.poll(echo, 100);
            match.flush();
        });
        pair.client.host.every(TICK, () -> {
            pair.client.endpoint.poll(count, 100);
            pair.client.connection.send(ORDERED, input);
        });
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Duration span = ofSeconds(20);

        long allocated = Long.MAX_VALUE;
        for (int round = 0; round < 8 && allocated > 0; round++) { // The first ones warm it up.
            long before = threads.getCurrentThreadAllocatedBytes();
            pair.sim.runFor(span);
            allocated = threads.getCurrentThreadAllocatedBytes() - before;
        }

        assertThat(echoes[0]).isGreaterThan(1000);
        assertThat(allocated).isZero();
    }

    static IntStream seeds() {
        return IntStream.range(0, 24);
    }

    /** Several actions fall between two steps of the agent, so queues hold messages when their connection leaves. */
    @ParameterizedTest
    @MethodSource("seeds")
    void movesUnderLossKeepEveryMessageInOrderUpToARacingClose(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Pair pair = stepping(seed)
                .server(builder -> (seed % 2 == 0 ? builder.manualFlush() : builder)
                        .threading(seed % 3 == 0 ? Threading.CALLER : Threading.OWN_THREAD))
                .connect();
        pair.bothWays(link -> link.loss(0.1).duplicate(0.05).reorder(0.1, ofMillis(10)));
        Side server = pair.server;
        server.polling = false;
        Connection player = server.connection;
        List<Room> rooms = new ArrayList<>(List.of(server.endpoint));
        Stream.generate(server.endpoint::newRoom).limit(3).forEach(rooms::add);
        Room[] current = {server.endpoint};
        int[] sent = {0, 0};
        server.game = message -> {
            assertThat(player.room()).isEqualTo(current[0]);
            if (random.nextInt(10) == 0) {
                player.moveTo(rooms.get(random.nextInt(rooms.size())));
            }
        };
        server.host.every(ofMillis(2), () -> {
            for (int i = random.nextInt(12); i > 0; i--) {
                int index = random.nextInt(rooms.size());
                current[0] = rooms.get(index);
                int length = random.nextInt(20) == 0 ? 3000 : 20;
                switch (random.nextInt(8)) {
                    case 0 -> player.moveTo(current[0]);
                    case 1 -> current[0].flush();
                    case 2, 3 -> current[0].poll(server, 1 << random.nextInt(8));
                    case 4 -> sent[1] += pair.client.offer(ORDERED, sent[1], length) == SendResult.QUEUED ? 1 : 0;
                    case 5 -> {
                        if (index > 0 && random.nextInt(10) == 0) {
                            current[0].close();
                            rooms.set(index, server.endpoint.newRoom());
                        }
                    }
                    default -> {
                        SendResult result = player.send(ORDERED, server.message(sent[0], length), 0, length, sent[0]);
                        sent[0] += result == SendResult.QUEUED ? 1 : 0;
                    }
                }
            }
        });

        pair.sim.runFor(ofSeconds(1));
        (seed % 4 < 2 ? player : pair.client.connection).close("over");
        pair.sim.runUntil(() -> !server.closes.isEmpty() && !pair.client.closes.isEmpty(), ofSeconds(20));
        pair.sim.runFor(ofMillis(200));

        assertThat(sent[0]).isGreaterThan(200);
        assertThat(pair.client.numbers(ORDERED)).isEqualTo(Pair.upTo(sent[0]));
        assertThat(server.numbers(ORDERED)).isEqualTo(Pair.upTo(sent[1]));
        assertThat(server.receipts).hasSize(sent[0]);
        assertThat(server.closes).hasSize(1);
        assertThat(server.endpoint.memoryInUseBytes()).isZero();
    }
}
