package io.tickwire.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The sample in docs/simulator.md. */
class ManualSampleTest {
    private static final Channel CHAT = Channel.reliable("chat");
    private static final Protocol GAME = Protocol.of("game/1", CHAT);

    @Test
    void shouldEchoThroughLossAndAnOutage() {
        Simulation sim = Simulation.withSeed(7);
        SimHost cloud = sim.host("10.0.0.1");
        SimHost home =
                sim.host("10.0.0.2").bothWays(link -> link.delay(ofMillis(25)).loss(0.1));
        List<Integer> echoes = new ArrayList<>();

        try (Endpoint server = cloud.builder(GAME).plaintext().listen(7777);
                Endpoint client = home.builder(GAME).open()) {
            cloud.every(ofMillis(16), () -> server.poll((player, message) -> player.send(message), 100));
            home.afterEachStep(() -> client.poll((from, message) -> echoes.add(message.length()), 100));

            Connection connection = client.connect(Ticket.plaintext(cloud.address(7777)));
            sim.runUntil(connection::isOpen, ofSeconds(10));

            home.uplink().outage(ofSeconds(2));
            connection.send(CHAT, new byte[5]);
            sim.runUntil(() -> !echoes.isEmpty(), ofSeconds(5));
        }

        assertThat(echoes).containsExactly(5);
    }
}
