package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.UNRELIABLE;
import static io.tickwire.connection.Pair.upTo;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Connection;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.Timing;
import io.tickwire.sim.Link;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ClosingTest {
    @Property(tries = 40, seed = "1")
    void theLastMessagesComeBeforeTheClose(@ForAll long seed, @ForAll boolean bothClose) {
        Pair pair = Pair.withSeed(seed).connect();
        pair.bothWays(link -> link.loss(0.1));
        upTo(100).forEach(i -> pair.client.send(ORDERED, i, 300));
        upTo(100).forEach(i -> pair.server.send(ORDERED, i, 900));
        pair.client.connection.close("good game");
        if (bothClose) {
            pair.server.connection.close("round over");
        }
        assertThat(pair.client.offer(ORDERED, 0, 1)).isEqualTo(SendResult.CLOSED);
        pair.sim.runFor(ofSeconds(3));

        assertThat(pair.server.numbers(ORDERED)).isEqualTo(upTo(100));
        assertThat(pair.client.numbers(ORDERED)).isEqualTo(upTo(100));
        assertThat(pair.client.closes).containsExactly(new CloseReason(Cause.CLOSED, "good game", false));
        assertThat(pair.server.closes)
                .containsExactly(
                        bothClose
                                ? new CloseReason(Cause.CLOSED, "round over", false)
                                : new CloseReason(Cause.CLOSED_BY_PEER, "good game", false));
        assertThat(pair.server.endpoint.connectionCount()).isZero();
    }

    @Test
    void aCloseToADeadPeerEndsAtTheDeadlineAndSaysSo() {
        Pair pair = Pair.connect();
        pair.server.host.crash();
        pair.client.sendTagged(ORDERED, 0, 100, null);
        pair.client.sendTagged(UNRELIABLE, 1, 100, null);
        pair.client.connection.close("bye");
        pair.sim.runFor(ofMillis(4990));
        assertThat(pair.client.closes).isEmpty();
        pair.sim.runFor(ofMillis(20));

        assertThat(pair.client.closes).containsExactly(new CloseReason(Cause.CLOSED, "bye", true));
        assertThat(pair.client.receipts).isEqualTo(Map.of(0L, Receipt.NOT_CONFIRMED, 1L, Receipt.NOT_CONFIRMED));
        assertThat(pair.client.endpoint.memoryInUseBytes()).isZero();
    }

    @Test
    void silenceEndsBothSidesOnce() {
        Pair pair = Pair.connect();
        pair.bothWays(Link::cut);
        pair.sim.runFor(ofSeconds(30));

        CloseReason timedOut = new CloseReason(Cause.TIMED_OUT, "nothing heard for 10s", false);
        assertThat(pair.client.closes).containsExactly(timedOut);
        assertThat(pair.server.closes).containsExactly(timedOut);
        assertThat(pair.client.offer(ORDERED, 0, 1)).isEqualTo(SendResult.CLOSED);
    }

    @Test
    void keepAlivesFitThePeersShorterTimeout() {
        Pair pair = Pair.withSeed(1)
                .server(builder ->
                        builder.set(Timing.IDLE_TIMEOUT, ofSeconds(1)).set(Timing.KEEP_ALIVE, ofMillis(900)))
                .connect();
        pair.bothWays(link -> link.loss(0.05));
        pair.sim.runFor(ofMinutes(2));

        assertThat(pair.server.connection.isOpen()).isTrue();
    }

    @Test
    void drainingClosesEveryoneByTheDeadline() {
        Pair pair = Pair.connect();
        pair.server.send(ORDERED, 0, 100_000);
        Side dead = pair.addClient(1);
        pair.sim.runUntil(() -> pair.server.opens == 2, ofSeconds(1));
        dead.host.crash();
        pair.server.send(ORDERED, 0, 100);
        pair.server.endpoint.drain("restarting", ofSeconds(2));
        pair.sim.runUntil(() -> pair.server.endpoint.connectionCount() == 0, ofMillis(2010));

        assertThat(pair.client.received).hasSize(1);
        assertThat(pair.client.closes).containsExactly(new CloseReason(Cause.CLOSED_BY_PEER, "restarting", false));
        assertThat(pair.server.closes).extracting(CloseReason::unconfirmedData).containsExactly(false, true);
    }

    @Test
    void closingTheEndpointTellsBothEnds() {
        Pair pair = Pair.connect();
        pair.server.sendTagged(ORDERED, 0, 100, null);
        pair.server.endpoint.close();
        pair.server.endpoint.poll(pair.server, 10);
        pair.sim.runFor(ofMillis(30));

        assertThat(pair.server.receipts).isEqualTo(Map.of(0L, Receipt.NOT_CONFIRMED));
        assertThat(pair.server.closes).containsExactly(new CloseReason(Cause.CLOSED, "the endpoint closed", true));
        assertThat(pair.client.received).hasSize(1);
        assertThat(pair.client.closes).extracting(CloseReason::cause).containsExactly(Cause.CLOSED_BY_PEER);
    }

    @Test
    void aLongReasonIsCutBetweenCharacters() {
        Pair pair = Pair.connect();
        pair.client.connection.close("é".repeat(200));
        pair.sim.runFor(ofMillis(100));

        assertThat(pair.server.closes.get(0).text()).isEqualTo("é".repeat(127));
    }

    @Test
    void aFailedConnectHasOneEventAndNoOpen() {
        Simulation sim = Simulation.withSeed(1);
        SimHost host = sim.host("10.0.0.2");
        Side client = new Side(sim, host, host.builder(Pair.PROTOCOL).open());
        client.endpoint.connect(Ticket.plaintext(InetSocketAddress.createUnresolved("nowhere.invalid", 1)));
        client.endpoint.connect(Ticket.plaintext(new InetSocketAddress("10.0.0.9", 1)));
        Connection abandoned = client.endpoint.connect(Ticket.plaintext(new InetSocketAddress("10.0.0.9", 1)));
        assertThat(abandoned.send(ORDERED, new byte[1])).isEqualTo(SendResult.BACK_PRESSURED);
        abandoned.close("never mind");
        sim.runFor(ofSeconds(11));

        assertThat(client.opens).isZero();
        assertThat(client.closes)
                .extracting(CloseReason::cause)
                .containsExactlyInAnyOrder(Cause.UNREACHABLE, Cause.CLOSED, Cause.CONNECT_TIMED_OUT);
        assertThat(client.closes).anyMatch(reason -> reason.text().equals("unknown host nowhere.invalid"));
    }
}
