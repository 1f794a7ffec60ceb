package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.ErrorAction;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.Ticket;
import io.tickwire.internal.nativewire.handshake.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandlerErrorTest {
    private static final RuntimeException BUG = new IllegalStateException("the password is swordfish");

    private final Pair pair = Pair.connect();

    private void sendThreeAndThrowOnTheSecond() {
        pair.server.game = message -> {
            if (message.buffer().getInt(0) == 2) {
                throw BUG;
            }
        };
        IntStream.rangeClosed(1, 3).forEach(number -> pair.client.send(ORDERED, number, 20));
    }

    @Test
    void shouldEndOnlyThatConnectionAndFailTheTest() {
        Side bystander = pair.addClient(1);
        sendThreeAndThrowOnTheSecond();
        assertThatThrownBy(() -> pair.sim.runFor(ofSeconds(1)))
                .isInstanceOf(AssertionError.class)
                .hasCause(BUG);
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.server.numbers(ORDERED)).containsExactly(1);
        assertThat(pair.server.closes)
                .containsExactly(new CloseReason(CloseReason.Cause.HANDLER_FAILED, BUG.toString(), false));
        assertThat(pair.client.closes).containsExactly(new CloseReason(CloseReason.Cause.PEER_FAILED, "", false));
        assertThat(bystander.connection.isOpen()).isTrue();
        assertThat(pair.server.endpoint.counters())
                .containsEntry("callback_errors", 1L)
                .containsEntry("connections_broken", 1L)
                .containsEntry("dropped_messages", 1L);
        assertThat(pair.server.endpoint.memoryInUseBytes()).isZero();
    }

    @Test
    void shouldGoOnIfTheHandlerSaysSo() {
        pair.server.onError = ErrorAction.CONTINUE;
        sendThreeAndThrowOnTheSecond();
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.server.numbers(ORDERED)).containsExactly(1, 3);
        assertThat(pair.server.errors).containsExactly(BUG);
        assertThat(pair.server.closes).isEmpty();
    }

    @Test
    void shouldKeepTheExceptionFromAPeerWithOnlyTheBaseWire() {
        Pair old = Pair.withSeed(2)
                .client(builder -> builder.set(Terms.CAPABILITIES, 0))
                .connect();
        old.server.onError = ErrorAction.END_CONNECTION;
        old.server.game = message -> {
            throw BUG;
        };
        old.client.send(ORDERED, 1, 20);
        old.sim.runFor(ofSeconds(1));
        assertThat(old.client.closes)
                .containsExactly(new CloseReason(CloseReason.Cause.CLOSED_BY_PEER, "handler failed", false));
        assertThat(old.sim.warnings()).isEmpty();
    }

    @Test
    void shouldReportAFailureOnMessagesThatWaitedBehindACleanClose() {
        pair.server.onError = ErrorAction.END_CONNECTION;
        pair.server.polling = false;
        sendThreeAndThrowOnTheSecond();
        pair.client.connection.close("bye");
        pair.sim.runFor(ofSeconds(6));
        pair.server.endpoint.poll(pair.server, 100);
        assertThat(pair.server.numbers(ORDERED)).containsExactly(1);
        assertThat(pair.server.closes).extracting(CloseReason::cause).containsExactly(CloseReason.Cause.HANDLER_FAILED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"join", "open", "receipt"})
    void shouldEndTheConnectionWhicheverEventThrows(String event) {
        List<CloseReason.Cause> causes = new ArrayList<>();
        Handler game = new Handler() {
            @Override
            public void onJoin(JoinRequest request) {
                request.accept();
                throwOn("join");
            }

            @Override
            public void onOpen(Connection connection) {
                connection.send(ORDERED, new byte[0], 0, 0, 1);
                throwOn("open");
            }

            @Override
            public void onMessage(Connection connection, Message message) {}

            @Override
            public void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {
                throwOn("receipt");
            }

            @Override
            public void onClose(Connection connection, CloseReason reason) {
                causes.add(reason.cause());
            }

            @Override
            public ErrorAction onError(Connection connection, Exception error) {
                return ErrorAction.END_CONNECTION;
            }

            private void throwOn(String name) {
                if (name.equals(event)) {
                    throw BUG;
                }
            }
        };
        pair.server.polling = false;
        pair.server.host.afterEachStep(() -> pair.server.endpoint.poll(game, 100));
        pair.client.endpoint.connect(Ticket.plaintext(pair.server.host.address(7777)));
        pair.sim.runFor(ofSeconds(1));
        assertThat(causes).containsExactly(CloseReason.Cause.HANDLER_FAILED);
    }
}
