package io.tickwire.internal.socket;

import static io.tickwire.internal.socket.Echoes.NUMBERS;
import static io.tickwire.internal.socket.Echoes.repeatUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.SendResult;
import io.tickwire.Sockets;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.internal.socket.Paths.OnEachPath;
import io.tickwire.internal.thread.Daemons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The hand-offs between real threads. Every message is checked byte by byte, so reused memory would show. */
class ThreadStressTest {
    private static final int PRODUCERS = 6;
    private static final Duration SHORT_WAIT = Duration.ofMillis(1);

    @OnEachPath
    void shouldKeepEachProducersOrderOnOneConnection(Sockets.Path path) {
        try (Pair pair = new Pair(path, Threading.OWN_THREAD)) {
            List<CompletableFuture<Integer>> producers = produce(pair.connect(), 10_000);
            pair.pollUntil(() -> pair.atServer.total() == PRODUCERS * 10_000);
            assertThat(queued(producers)).containsOnly(10_000);
            pair.pollUntil(() -> pair.client.memoryInUseBytes() + pair.server.memoryInUseBytes() == 0);
        }
    }

    @OnEachPath
    void shouldDeliverWhatWasQueuedWhenCloseRacesWithSend(Sockets.Path path) {
        try (Pair pair = new Pair(path, Threading.OWN_THREAD)) {
            for (int round = 1; round <= 30; round++) {
                int ended = round;
                pair.atServer.next = new int[PRODUCERS];
                Connection connection = pair.connect();
                List<CompletableFuture<Integer>> producers = produce(connection, Integer.MAX_VALUE);
                pair.pollUntil(() -> pair.atServer.total() >= ended);
                connection.close("done");
                pair.pollUntil(() -> pair.atServer.closes.size() == ended && pair.atClient.closes.size() == ended);

                int[] queued = queued(producers);
                if (!pair.atClient.closes.get(round - 1).unconfirmedData()) {
                    assertThat(pair.atServer.next)
                            .as("queued and not reported lost")
                            .isEqualTo(queued);
                }
            }
            pair.pollUntil(() -> pair.client.memoryInUseBytes() + pair.server.memoryInUseBytes() == 0);
        }
    }

    @OnEachPath
    void shouldReleaseProducersWhenTheEndpointClosesUnderThem(Sockets.Path path) {
        for (int round = 0; round < 15; round++) {
            try (Pair pair = new Pair(path, Threading.OWN_THREAD)) {
                List<CompletableFuture<Integer>> producers = produce(pair.connect(), Integer.MAX_VALUE);
                pair.pollUntil(() -> pair.atServer.total() > 0);
                CompletableFuture<Void> otherCloser =
                        CompletableFuture.runAsync(pair.client::close, ThreadStressTest::start);
                pair.client.close();
                otherCloser.join();
                assertThat(IntStream.of(queued(producers)).sum()).isGreaterThanOrEqualTo(pair.atServer.total());
                pair.pollUntil(() -> pair.client.connectionCount() == 0);
                assertThat(pair.atClient.closes).hasSize(1);
            }
        }
    }

    @Test
    void shouldNotLetAStaleHandleReachTheNextConnection() {
        try (Pair pair = new Pair(Sockets.Path.AUTO, Threading.OWN_THREAD)) {
            Connection stale = pair.connect();
            stale.close("first");
            pair.pollUntil(() -> pair.client.connectionCount() + pair.server.connectionCount() == 0);

            Connection fresh = pair.connect();
            List<CompletableFuture<Integer>> producers = produce(fresh, 1_000);
            pair.pollUntil(() -> {
                assertThat(stale.send(NUMBERS, new byte[8])).isEqualTo(SendResult.CLOSED);
                stale.close("again");
                stale.resume(NUMBERS);
                return pair.atServer.total() == PRODUCERS * 1_000;
            });
            assertThat(queued(producers)).containsOnly(1_000);
            assertThat(fresh.isOpen()).isTrue();
            assertThat(stale.stats().queuedBytes()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(Threading.class)
    void shouldShutDownFromAHandlerAndKeepItsMessageValid(Threading threading) {
        try (Pair pair = new Pair(Sockets.Path.AUTO, threading)) {
            List<CompletableFuture<Integer>> producers = produce(pair.connect(), 200);
            pair.atServer.beforeReading = connection -> connection.endpoint().close();
            pair.pollUntil(() -> !pair.atServer.closes.isEmpty() && !pair.atClient.closes.isEmpty());
            queued(producers);
            assertThat(pair.atServer.total()).isPositive();
            assertThat(pair.atServer.closes).hasSize(1);
        }
    }

    /** Each thread sends numbered messages until it has sent {@code count} or is told "closed". */
    private static List<CompletableFuture<Integer>> produce(Connection connection, int count) {
        return IntStream.range(0, PRODUCERS)
                .mapToObj(
                        id -> CompletableFuture.supplyAsync(() -> send(connection, id, count), ThreadStressTest::start))
                .toList();
    }

    private static int send(Connection connection, int producer, int count) {
        UnsafeBuffer buffer = new UnsafeBuffer(new byte[4_096]);
        int number = 0;
        while (number < count) {
            buffer.setMemory(0, lengthOf(number), (byte) (number + producer));
            buffer.putInt(0, producer);
            buffer.putInt(Integer.BYTES, number);
            SendResult result = connection.send(NUMBERS, buffer, 0, lengthOf(number));
            if (result == SendResult.CLOSED) {
                break;
            } else if (result == SendResult.QUEUED) {
                number++;
            } else {
                Thread.yield();
            }
        }
        return number;
    }

    private static int lengthOf(int number) {
        return number % 100 == 99 ? 4_000 : Long.BYTES + number % 64;
    }

    private static int[] queued(List<CompletableFuture<Integer>> producers) {
        return producers.stream().mapToInt(CompletableFuture::join).toArray();
    }

    private static void start(Runnable task) {
        Daemons.thread("producer", task).start();
    }

    private static final class Checker implements Handler {
        final List<CloseReason> closes = new ArrayList<>();
        final List<String> faults = new ArrayList<>();
        int[] next = new int[PRODUCERS];
        Consumer<Connection> beforeReading = connection -> {};

        int total() {
            return IntStream.of(next).sum();
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            beforeReading.accept(connection);
            int producer = message.buffer().getInt(message.offset());
            int number = message.buffer().getInt(message.offset() + Integer.BYTES);
            boolean intact = producer >= 0 && producer < PRODUCERS && number == next[producer]++;
            for (int i = Long.BYTES; i < message.length(); i++) {
                intact &= message.buffer().getByte(message.offset() + i) == (byte) (number + producer);
            }
            if (!intact || message.length() != lengthOf(number)) {
                faults.add("message " + number + " of producer " + producer);
            }
        }

        @Override
        public void onClose(Connection connection, CloseReason reason) {
            closes.add(reason);
        }
    }

    private static final class Pair implements AutoCloseable {
        final Checker atServer = new Checker();
        final Checker atClient = new Checker();
        final Endpoint server;
        final Endpoint client;

        Pair(Sockets.Path path, Threading serverThreading) {
            server =
                    Echoes.onCaller(path).threading(serverThreading).plaintext().listen(Echoes.LOOPBACK);
            client = Echoes.onCaller(path).threading(Threading.OWN_THREAD).open();
        }

        Connection connect() {
            Connection connection = client.connect(Ticket.plaintext(server.localAddress()));
            pollUntil(connection::isOpen);
            return connection;
        }

        void pollUntil(BooleanSupplier done) {
            repeatUntil(done, () -> {
                server.poll(atServer, 4_096, SHORT_WAIT);
                client.poll(atClient, 16);
                assertThat(atServer.faults).isEmpty();
            });
        }

        @Override
        public void close() {
            client.close();
            server.close();
        }
    }
}
