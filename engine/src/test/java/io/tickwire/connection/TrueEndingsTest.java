package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.ErrorAction;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.Transfers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a close reports is what happened. */
class TrueEndingsTest {
    private final Pair pair = Pair.connect();

    @ParameterizedTest
    @ValueSource(ints = {100, 1000, 250_000})
    void shouldTellTheReceiverOfATailThatADeadlineCut(int length) {
        pair.up.rate(256_000, 30_000);
        IntStream.range(0, 250_000 / length).forEach(number -> pair.client.send(ORDERED, number, length));
        pair.client.endpoint.drain("done", ofSeconds(5));
        pair.sim.runFor(ofSeconds(20));
        assertThat(pair.server.receivedBytes).isLessThan(250_000);
        assertThat(pair.server.closes).containsExactly(new CloseReason(CloseReason.Cause.TRUNCATED, "done", false));
        assertThat(pair.server.counter("connections_broken")).isOne();
        assertThat(pair.client.closes).containsExactly(new CloseReason(CloseReason.Cause.CLOSED, "done", true));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shouldCallAnAbruptCloseTruncatedOnlyIfItsLastMessageWasLost(boolean lost) {
        pair.up.loss(lost ? 1 : 0);
        pair.client.send(ORDERED, 0, 20);
        pair.sim.runFor(ofMillis(1));
        pair.up.loss(0);
        pair.client.endpoint.close();
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.server.closes)
                .extracting(CloseReason::cause)
                .containsExactly(lost ? CloseReason.Cause.TRUNCATED : CloseReason.Cause.CLOSED_BY_PEER);
    }

    @ParameterizedTest
    @CsvSource({"drain, REFUSED", "timeout, CONNECT_TIMED_OUT", "close, CLOSED"})
    void shouldGiveALateAcceptItsCloseEvent(String obstacle, CloseReason.Cause cause) {
        List<JoinRequest> requests = new ArrayList<>();
        Map<Object, CloseReason.Cause> closes = new HashMap<>();
        Handler lobby = new Handler() {
            @Override
            public void onJoin(JoinRequest request) {
                requests.add(request);
            }

            @Override
            public void onMessage(Connection connection, Message message) {}

            @Override
            public void onClose(Connection connection, CloseReason reason) {
                closes.put(connection.attachment(), reason.cause());
            }
        };
        Endpoint server = pair.server.endpoint;
        pair.server.polling = false;
        pair.sim.every(ofMillis(10), () -> server.poll(lobby, 100));
        pair.client.endpoint.connect(Ticket.plaintext(pair.server.host.address(7777)));
        pair.sim.runUntil(() -> requests.size() == 1, ofSeconds(1));
        switch (obstacle) {
            case "drain" -> server.drain("maintenance", ofSeconds(1));
            case "timeout" -> pair.sim.runFor(ofSeconds(11));
            default -> server.close();
        }
        requests.get(0).accept("seat 3");
        pair.sim.runFor(ofSeconds(1));
        assertThat(closes).containsEntry("seat 3", cause);
    }

    @ParameterizedTest
    @CsvSource({"true, 30, true", "false, 30, true", "true, 1, false"})
    void shouldLetATransferFinishWithinADrainsDeadline(boolean download, int deadlineSeconds, boolean finishes) {
        pair.bothWays(link -> link.rate(8_000_000, 100_000));
        Side from = download ? pair.server : pair.client;
        Side to = download ? pair.client : pair.server;
        Transfers.of(to.endpoint)
                .receive(1, 3_000_000, offer -> offer.accept(ByteBuffer.allocate(3_000_000), transfer -> {}));
        Transfer transfer =
                Transfers.of(from.endpoint).send(from.connection, 1, ByteBuffer.allocate(3_000_000), done -> {});
        pair.sim.runFor(ofMillis(download ? 0 : 200));
        pair.server.endpoint.drain("maintenance", ofSeconds(deadlineSeconds));
        pair.sim.runFor(ofMillis(10));
        assertThat(pair.server.offer(ORDERED, 0, 20)).isEqualTo(SendResult.CLOSED);

        pair.sim.runUntil(() -> pair.server.endpoint.connectionCount() == 0 && transfer.isDone(), ofSeconds(5));
        assertThat(transfer.abortReason() == null).isEqualTo(finishes);
        assertThat(pair.server.closes).extracting(CloseReason::text).containsExactly("maintenance");
    }

    @Test
    void shouldEndAConnectionThatMetAnEngineBugWithThatCause() {
        int[] armed = {1};
        pair.server.host.uplink().dropIf(datagram -> {
            if (armed[0]-- > 0) {
                throw new IllegalStateException("planted");
            }
            return false;
        });
        pair.server.send(ORDERED, 0, 20);
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.server.closes).extracting(CloseReason::cause).containsExactly(CloseReason.Cause.INTERNAL_ERROR);
        assertThat(pair.client.closes).extracting(CloseReason::cause).containsExactly(CloseReason.Cause.PEER_FAILED);
        assertThat(pair.server.endpoint.counters())
                .containsEntry("internal_errors", 1L)
                .containsEntry("connections_broken", 1L);
    }

    @Test
    void shouldTellTheHandlerOfABugThatConcernsNoConnection() {
        pair.server.onError = ErrorAction.CONTINUE;
        ServiceContext.of(pair.server.endpoint).onAgent(() -> {
            throw new IllegalStateException("planted");
        });
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.server.errors).singleElement().asString().contains("planted");
        assertThat(pair.server.connection.isOpen()).isTrue();
    }
}
