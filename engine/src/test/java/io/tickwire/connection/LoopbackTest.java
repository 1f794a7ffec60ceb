package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Key;
import io.tickwire.Message;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.Timing;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoopbackTest {
    private static final int MESSAGES = 20_000;
    private static final Duration WAIT = ofMillis(50);

    @ParameterizedTest
    @CsvSource({"127.0.0.1, OWN_THREAD", "127.0.0.1, CALLER", "127.0.0.1, SPINNING_THREAD", "::1, OWN_THREAD"})
    void messagesOfAllSizesCrossRealSocketsInOrder(String ip, Threading threading) throws Exception {
        Key key = Key.generate();
        List<Integer> numbers = new ArrayList<>();
        CompletableFuture<CloseReason> closed = new CompletableFuture<>();
        Handler receiver = new Handler() {
            @Override
            public void onMessage(Connection connection, Message message) {
                int number = message.buffer().getInt(message.offset());
                numbers.add(message.length() == lengthOf(number) ? number : -1);
            }

            @Override
            public void onClose(Connection connection, CloseReason reason) {
                closed.complete(reason);
            }
        };
        try (Endpoint server = Endpoint.builder(Pair.PROTOCOL)
                        .key(key)
                        .threading(threading)
                        .listen(new InetSocketAddress(ip, 0));
                Endpoint client = Endpoint.builder(Pair.PROTOCOL)
                        .set(Timing.CLOSE_TIMEOUT, ofSeconds(60))
                        .open()) {
            Connection connection = client.connect(Ticket.pinned(server.localAddress(), key.publicKey()));
            CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> sendAll(connection));
            while (!closed.isDone()) {
                server.poll(receiver, 1024, WAIT);
            }
            sending.get();
        }

        assertThat(closed.get()).isEqualTo(new CloseReason(CloseReason.Cause.CLOSED_BY_PEER, "sent", false));
        assertThat(numbers.equals(Pair.upTo(MESSAGES))).isTrue();
    }

    private static int lengthOf(int number) {
        return number % 1000 == 0 ? 100_000 : 4 + number % 200;
    }

    private static void sendAll(Connection connection) {
        UnsafeBuffer message = new UnsafeBuffer(new byte[100_000]);
        for (int number = 0; number < MESSAGES; number++) {
            message.putInt(0, number);
            while (connection.send(ORDERED, message, 0, lengthOf(number)) == SendResult.BACK_PRESSURED) {
                connection.endpoint().poll((from, ignored) -> {}, 16, WAIT);
            }
        }
        connection.close("sent");
    }
}
