package io.tickwire.connection;

import static io.tickwire.connection.Pair.LATEST;
import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Claim;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Security;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.Timing;
import io.tickwire.unconnected.Unconnected;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the calling application is promised at the edges of sending and polling. */
class CallerTest {
    @Test
    void aPeerWithATinyLimitCannotMakeABroadcastThrow() {
        Pair pair = Pair.withSeed(1)
                .client(builder -> builder.set(Limits.MAX_MESSAGE_BYTES, 1))
                .connect();
        Connection tiny = pair.server.connection;
        Side usual = pair.addClient(1);
        pair.sim.runFor(Pair.RTT);
        Map<Connection, SendResult> refusals = new HashMap<>();

        pair.server.endpoint.sendToAll(
                List.of(tiny, pair.server.connection), ORDERED, pair.server.message(3, 50), 0, 50, refusals::put);
        pair.sim.runFor(Pair.RTT);

        assertThat(refusals).isEqualTo(Map.of(tiny, SendResult.TOO_LARGE));
        assertThat(tiny.claim(ORDERED, 50, Claim.create())).isEqualTo(SendResult.TOO_LARGE);
        assertThat(pair.server.counter("sends_too_large")).isEqualTo(2);
        assertThat(usual.numbers(ORDERED)).containsExactly(3);
    }

    @Test
    void aClaimThatFailsHoldsNothingUp() {
        Pair pair = Pair.connect();
        Claim claim = Claim.create();
        pair.client.connection.claim(ORDERED, 4, claim);
        assertThatThrownBy(() -> claim.commit(5)).hasMessage("length=5 must be from 0 to 4");
        pair.client.connection.claim(ORDERED, 4, claim);
        try (claim) {
            assertThatThrownBy(() -> claim.buffer().putLong(0, 0)).isInstanceOf(IndexOutOfBoundsException.class);
        }
        pair.client.send(ORDERED, 1, 20);
        pair.sim.runFor(Pair.RTT);

        assertThat(pair.server.numbers(ORDERED)).containsExactly(1);
    }

    @Test
    void aClaimLeftOpenDoesNotSpinTheAgent() {
        Pair pair = Pair.connect();
        long[] steps = {0};
        pair.client.host.afterEachStep(() -> steps[0]++);
        pair.client.connection.claim(ORDERED, 4, Claim.create());
        pair.client.send(ORDERED, 1, 20);
        pair.sim.runFor(ofSeconds(1));

        assertThat(steps[0]).isLessThan(3000);
    }

    @Test
    void aLatestChannelTakesTheNewerMessageHoweverShortItsQueue() {
        Pair pair = Pair.withSeed(1)
                .client(builder -> builder.set(Limits.CHANNEL_QUEUE_BYTES, 100))
                .connect();
        pair.client.send(LATEST, 0, 500);
        pair.client.send(LATEST, 1, 500);
        pair.sim.runFor(Pair.RTT);

        assertThat(pair.server.numbers(LATEST)).containsExactly(1);
    }

    @Test
    void theNextPollIsDueAtOnceWhileEventsWaitAndOtherwiseAtATimer() {
        Pair pair = Pair.withSeed(1)
                .server(builder -> builder.threading(Threading.CALLER))
                .hosts(host -> host.every(ofMillis(1), () -> {}))
                .connect();
        Endpoint server = pair.server.endpoint;
        pair.server.polling = false;
        IntStream.range(0, 3).forEach(i -> pair.client.send(ORDERED, i, 20));
        pair.sim.runFor(ofMillis(30));

        assertThat(server.poll(pair.server, 2)).isEqualTo(2);
        assertThat(server.nextPollInNs()).isZero();
        assertThat(server.poll(pair.server, 2)).isOne();
        assertThat(server.nextPollInNs()).as("until the ACK").isBetween(10_000_000L, 25_000_000L);
    }

    @Test
    void steadyMessagesStarveNeitherJoinsNorServices() {
        Pair pair = Pair.connect();
        int[] queries = {0};
        Unconnected.on(pair.server.endpoint, message -> queries[0]++);
        pair.server.polling = false;
        pair.server.host.every(ofMillis(10), () -> pair.server.endpoint.poll(pair.server, 1));
        pair.client.flood(ORDERED, 10_000, 20);
        pair.sim.runFor(ofMillis(100));

        Unconnected.on(pair.client.endpoint, message -> {})
                .request(pair.server.endpoint.localAddress(), new byte[10], 0, 0);
        pair.addClient(1);
        pair.sim.runFor(ofMillis(200));

        assertThat(queries[0]).isOne();
    }

    @Test
    void joinsThatNobodyPollsAreBoundedAndNotAskedOnceRefused() {
        Pair pair = Pair.withSeed(1)
                .server(builder -> builder.set(Security.MAX_HANDSHAKES, 1).set(Timing.CONNECT_TIMEOUT, ofSeconds(1)))
                .connect();
        pair.server.polling = false;
        for (int i = 0; i < 2; i++) {
            pair.client.endpoint.connect(Ticket.plaintext(pair.server.endpoint.localAddress()));
            pair.sim.runFor(ofSeconds(2));
        }
        List<JoinRequest> asked = new ArrayList<>();
        pair.server.endpoint.poll(
                new Handler() {
                    @Override
                    public void onJoin(JoinRequest request) {
                        asked.add(request);
                    }

                    @Override
                    public void onMessage(Connection from, Message message) {}
                },
                10);

        assertThat(pair.client.closes)
                .extracting(CloseReason::text)
                .containsExactly("the server did not decide in time", "the server is not answering joins");
        assertThat(asked).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"OWN_THREAD", "CALLER"})
    void closingEndsAPollThatWaits(Threading threading) throws Exception {
        Endpoint endpoint = Endpoint.builder(Pair.PROTOCOL).threading(threading).open();
        FutureTask<Integer> poll = new FutureTask<>(() -> endpoint.poll((from, message) -> {}, 1, Duration.ofHours(1)));
        Thread poller = new Thread(poll);
        poller.start();
        while (List.of(poller.getStackTrace()).toString().indexOf("Poller.await") < 0) {
            Thread.sleep(1);
        }
        endpoint.close();

        assertThat(poll.get(60, SECONDS)).isZero();
    }
}
