package io.tickwire.connection;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Ticket;
import io.tickwire.internal.nativewire.handshake.Terms;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kicks, the way of a close's reason to the peer, and the limit on inbound messages. */
class LifeCycleTest {
    @Test
    void afterAKickNoMessageReachesTheHandlerAndBothEndsGetTheCode() {
        Pair pair = Pair.connect();
        pair.server.game = message -> pair.server.connection.kick(-4003, "cheating");
        pair.client.flood(Pair.ORDERED, 1000, 20);
        pair.sim.runFor(ofMillis(60));

        assertThat(pair.server.received).hasSize(1);
        for (Side side : List.of(pair.server, pair.client)) {
            assertThat(side.closes)
                    .extracting(CloseReason::cause, CloseReason::code, CloseReason::text)
                    .containsExactly(tuple(Cause.KICKED, -4003, "cheating"));
            assertThat(side.counter("connections_broken")).isZero();
        }
    }

    @Test
    void aClientThatIsKickedAsItOpensLearnsWhyOnALossyLink() {
        for (long seed = 1; seed <= 40; seed++) {
            Simulation sim = Simulation.withSeed(seed);
            SimHost cloud = sim.host("10.0.0.1");
            SimHost home = sim.host("10.0.0.2").bothWays(link -> link.loss(0.15));
            List<Cause> causes = new ArrayList<>();
            Handler kicker = new Handler() {
                @Override
                public void onOpen(Connection connection) {
                    connection.kick(1, "banned");
                }

                @Override
                public void onMessage(Connection connection, Message message) {}
            };
            Handler player = new Handler() {
                @Override
                public void onClose(Connection connection, CloseReason reason) {
                    causes.add(reason.cause());
                }

                @Override
                public void onMessage(Connection connection, Message message) {}
            };
            try (Endpoint server = cloud.builder(Pair.PROTOCOL).plaintext().listen(7777);
                    Endpoint client = home.builder(Pair.PROTOCOL).open()) {
                cloud.afterEachStep(() -> server.poll(kicker, 10));
                home.afterEachStep(() -> client.poll(player, 10));
                client.connect(Ticket.plaintext(cloud.address(7777)));
                sim.runUntil(() -> !causes.isEmpty(), ofSeconds(15));
                assertThat(causes).as("seed %d", seed).containsExactly(Cause.KICKED);
            }
        }
    }

    @Test
    void aKickOverrulesACloseThatWaitsForADeafClient() {
        Pair pair = Pair.connect();
        pair.down.cut();
        pair.server.sendTagged(Pair.ORDERED, 1, 20, null);
        pair.server.connection.close("bye");
        pair.sim.runFor(ofMillis(100));
        pair.server.connection.kick(7, "now");
        pair.sim.runFor(ofMillis(5));

        assertThat(pair.server.closes).containsExactly(new CloseReason(Cause.KICKED, "now", true, 7));
        assertThat(pair.server.receipts).containsOnlyKeys(1L);
    }

    @Test
    void aPeerWithoutTheCapabilitySeesTheTextAlone() {
        Pair pair = Pair.withSeed(1)
                .client(builder -> builder.set(Terms.CAPABILITIES, 0))
                .connect();
        pair.down.dropNext(3);
        pair.server.connection.kick(7, "cheating");
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.client.closes).containsExactly(new CloseReason(Cause.CLOSED_BY_PEER, "cheating", false));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theReasonPassesHeavyLossAndABacklog(boolean kick) {
        for (int seed = 0; seed < 10; seed++) {
            Pair pair = Pair.withSeed(seed).connect();
            pair.down.rate(200_000, 8_000);
            pair.bothWays(link -> link.loss(0.4));
            pair.server.send(Pair.ORDERED, 0, 500_000);
            pair.sim.runFor(ofMillis(500));
            if (kick) {
                pair.server.connection.kick(1, "why");
            } else {
                pair.server.endpoint.drain("why", ofSeconds(5));
            }
            pair.sim.runUntil(() -> !pair.client.closes.isEmpty(), ofSeconds(kick ? 3 : 8));

            assertThat(pair.client.closes.get(0).text()).as("seed %d", seed).isEqualTo("why");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theReasonOutlastsAnOutageAndAChangeOfPort(boolean moves) {
        Pair pair = Pair.connect();
        pair.bothWays(link -> link.outage(ofSeconds(5)));
        pair.server.connection.kick(1, "why");
        if (moves) {
            pair.client.host.rebindPorts();
        }
        pair.sim.runUntil(() -> !pair.client.closes.isEmpty(), ofSeconds(9));

        assertThat(pair.client.closes.get(0).text()).isEqualTo("why");
    }

    @Test
    void aConfirmedCloseIsNotRepeated() {
        Pair pair = Pair.connect();
        pair.server.connection.kick(1, "why");
        pair.sim.runFor(ofMillis(55));
        List<SimDatagram> later = new ArrayList<>();
        pair.down.tap(later::add);
        pair.sim.runFor(ofSeconds(12));

        assertThat(later).isEmpty();
    }

    @Test
    void aServerThatShutsDownSendsItsReasonMoreThanOnce() {
        Pair pair = Pair.connect();
        pair.down.dropNext(2);
        assertThat(pair.server.endpoint.isAlive()).isTrue();
        pair.server.endpoint.close();
        pair.sim.runFor(Pair.RTT);

        assertThat(pair.client.closes).extracting(CloseReason::text).containsExactly("the endpoint closed");
        assertThat(pair.server.endpoint.isAlive()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {101, 50_000})
    void inboundMessagesHaveALimitOfTheirOwn(int tooLarge) {
        Pair pair = Pair.withSeed(1)
                .server(builder -> builder.set(Limits.MAX_INBOUND_MESSAGE_BYTES, 100))
                .connect();
        pair.server.send(Pair.ORDERED, 0, 50_000);
        pair.sim.runUntil(() -> !pair.client.received.isEmpty(), ofSeconds(1));
        pair.client.send(Pair.ORDERED, 0, 100);
        pair.client.send(Pair.ORDERED, 1, tooLarge);
        pair.client.send(Pair.ORDERED, 2, 100);
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.server.numbers(Pair.ORDERED)).containsExactly(0);
        assertThat(pair.server.closes).extracting(CloseReason::cause).containsExactly(Cause.INCOMPATIBLE);
        assertThat(pair.client.closes.get(0).text()).contains(tooLarge + " bytes is above maxInboundMessageBytes=100");
    }
}
