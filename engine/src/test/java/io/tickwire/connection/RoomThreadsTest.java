package io.tickwire.connection;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.Receipt;
import io.tickwire.Room;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rooms on real threads and sockets. */
@Timeout(60)
class RoomThreadsTest {
    private static final Channel CHAT = Channel.reliable("chat");
    private static final Channel STATE = Channel.unreliable("state");
    private static final Protocol GAME = Protocol.of("game/1", CHAT, STATE);
    private static final InetSocketAddress LOOPBACK = new InetSocketAddress("127.0.0.1", 0);
    private static final Handler DEAF = (connection, message) -> {};
    private static final int TICKS = 100;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<String> faults = new ConcurrentLinkedQueue<>();
    private volatile boolean over;

    @AfterEach
    void stop() {
        over = true;
        threads.shutdownNow();
    }

    private record Cost(double datagramsPerTick, long garbageBytes) {}

    @Test
    void eightRoomsOnEightThreadsUseOneDatagramATickAndMakeNoGarbage() throws Exception {
        try (Endpoint server = Endpoint.builder(GAME).plaintext().manualFlush().listen(LOOPBACK);
                Endpoint client = Endpoint.builder(GAME).open()) {
            List<Connection> players =
                    Stream.generate(() -> join(server, client).get(0)).limit(8).toList();
            Future<?> reader = threads.submit(() -> pollUntilOver(client, DEAF));
            List<Future<Cost>> matches = players.stream()
                    .map(player -> threads.submit(() -> playMatch(server.newRoom(), player)))
                    .toList();

            for (Future<Cost> match : matches) {
                System.out.println("COST " + match.get());
                assertThat(match.get().datagramsPerTick()).isPositive().isLessThan(1.05);
                assertThat(match.get().garbageBytes()).isZero();
            }
            over = true;
            reader.get();
        }
    }

    /** Returns the least cost of a few rounds, since the first has the path's probes and the compiler may allocate. */
    private static Cost playMatch(Room room, Connection player) {
        ThreadMXBean allocations = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        byte[] part = new byte[100];
        player.moveTo(room);
        double datagrams = Double.MAX_VALUE;
        long garbageBytes = Long.MAX_VALUE;
        for (int round = 0; round < 2 || (round < 6 && garbageBytes > 0); round++) {
            long sentBefore = player.stats().datagramsSent();
            long bytesBefore = allocations.getCurrentThreadAllocatedBytes();
            for (int tick = 0; tick < TICKS; tick++) {
                room.poll(DEAF, 4096);
                for (int i = 0; i < 4; i++) {
                    player.send(STATE, part);
                    LockSupport.parkNanos(1_000_000); // The other rooms flush meanwhile.
                }
                room.flush();
            }
            garbageBytes = Math.min(garbageBytes, allocations.getCurrentThreadAllocatedBytes() - bytesBefore);
            datagrams = Math.min(datagrams, (player.stats().datagramsSent() - sentBefore) / (double) TICKS);
        }
        return new Cost(datagrams, garbageBytes);
    }

    /** Checks one end's events. Its counts are plain, so they also check that a move hands them safely over. */
    private final class Checker implements Handler {
        private final AtomicBoolean busy = new AtomicBoolean();
        final AtomicInteger closes = new AtomicInteger();
        int messages;
        int receipts;
        int enters;

        private void event(Runnable count) {
            if (!busy.compareAndSet(false, true) || closes.get() > 0) {
                faults.add("an event beside another, or after the close");
            }
            count.run();
            busy.set(false);
        }

        @Override
        public void onEnter(Connection connection) {
            event(() -> enters++);
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            event(() -> {
                int number = message.buffer().getInt(message.offset());
                if (number != messages++) {
                    faults.add("message " + number + " came in place of " + (messages - 1));
                    messages = number + 1;
                }
            });
        }

        @Override
        public void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {
            event(() -> receipts++);
        }

        @Override
        public void onClose(Connection connection, CloseReason reason) {
            event(closes::incrementAndGet);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "OWN_THREAD, true, server",
        "OWN_THREAD, false, client",
        "CALLER, true, client",
        "CALLER, false, server",
        "OWN_THREAD, true, endpoint"
    })
    void movesAndClosingRoomsRaceWithTrafficAndWithTheClose(Threading threading, boolean manualFlush, String closer)
            throws Exception {
        Endpoint.Builder builder = Endpoint.builder(GAME).plaintext().threading(threading);
        try (Endpoint server = (manualFlush ? builder.manualFlush() : builder).listen(LOOPBACK);
                Endpoint client = Endpoint.builder(GAME).open()) {
            List<Connection> ends = join(server, client);
            Connection player = ends.get(0);
            Checker atServer = new Checker();
            Checker atClient = new Checker();
            AtomicReferenceArray<Room> rooms =
                    new AtomicReferenceArray<>(new Room[] {server, server.newRoom(), server.newRoom()});
            List<Future<?>> loops = new ArrayList<>(List.of(threads.submit(() -> pollUntilOver(client, atClient))));
            for (int i = 0; i < rooms.length(); i++) {
                int index = i;
                loops.add(threads.submit(() -> {
                    while (!over) {
                        rooms.get(index).poll(atServer, 50, ofMillis(1));
                        rooms.get(index).flush();
                    }
                }));
            }
            Future<Integer> down = threads.submit(() -> sendUntilClosed(player));
            Future<Integer> up = threads.submit(() -> sendUntilClosed(ends.get(1)));

            SplittableRandom random = new SplittableRandom(1);
            for (int moves = 0; atServer.closes.get() == 0 || atClient.closes.get() == 0; moves++) {
                int index = random.nextInt(rooms.length());
                if (moves == 1500 && closer.equals("endpoint")) {
                    server.close();
                } else if (moves == 1500) {
                    ends.get(closer.equals("server") ? 0 : 1).close("over");
                } else if (index > 0 && moves < 1500 && random.nextInt(20) == 0) {
                    rooms.getAndSet(index, server.newRoom()).close();
                }
                player.moveTo(rooms.get(index));
                LockSupport.parkNanos(random.nextInt(100_000));
            }
            over = true;
            for (Future<?> loop : loops) {
                loop.get();
            }

            System.out.println("RACE " + atServer.enters + " " + down.get() + " " + up.get());
            assertThat(faults).isEmpty();
            assertThat(atServer.enters).isGreaterThan(10);
            assertThat(atServer.receipts).isPositive().isEqualTo(down.get());
            if (!closer.equals("endpoint")) {
                assertThat(atClient.messages).isEqualTo(down.get());
                assertThat(atServer.messages).isPositive().isEqualTo(up.get());
            }
            assertThat(server.connectionCount()).isZero();
            assertThat(server.counters()).containsEntry("internal_errors", 0L);
        }
    }

    @Test
    void aWaitingPollEndsWhenItsRoomOrItsEndpointCloses() throws InterruptedException, ExecutionException {
        try (Endpoint server = Endpoint.builder(GAME).plaintext().listen(LOOPBACK)) {
            for (boolean wholeEndpoint : List.of(false, true)) {
                Room room = server.newRoom();
                Queue<Thread> poller = new ConcurrentLinkedQueue<>();
                Future<Integer> events = threads.submit(() -> {
                    poller.add(Thread.currentThread());
                    return room.poll(DEAF, 1, ofSeconds(600));
                });
                while (poller.isEmpty() || poller.element().getState() != Thread.State.TIMED_WAITING) {
                    Thread.sleep(1);
                }
                (wholeEndpoint ? server : room).close();
                assertThat(events.get()).isZero();
            }
        }
    }

    private static int sendUntilClosed(Connection connection) {
        UnsafeBuffer message = new UnsafeBuffer(new byte[3000]);
        for (int sent = 0; ; ) {
            message.putInt(0, sent);
            SendResult result = connection.send(CHAT, message, 0, sent % 50 == 0 ? 3000 : 20, sent);
            if (result == SendResult.CLOSED) {
                return sent;
            }
            if (result != SendResult.QUEUED || ++sent % 20 == 0) {
                LockSupport.parkNanos(50_000);
            }
        }
    }

    private void pollUntilOver(Room room, Handler handler) {
        while (!over) {
            room.poll(handler, 4096, ofMillis(5));
        }
    }

    /** Returns the server's end of a new connection, and then the client's. */
    private static List<Connection> join(Endpoint server, Endpoint client) {
        List<Connection> ends = new ArrayList<>();
        Connection dialled = client.connect(Ticket.plaintext(server.localAddress()));
        Handler door = new Handler() {
            @Override
            public void onOpen(Connection connection) {
                ends.add(connection);
            }

            @Override
            public void onMessage(Connection connection, Message message) {}
        };
        while (ends.isEmpty() || !dialled.isOpen()) {
            server.poll(door, 100, ofMillis(1));
        }
        return List.of(ends.get(0), dialled);
    }
}
