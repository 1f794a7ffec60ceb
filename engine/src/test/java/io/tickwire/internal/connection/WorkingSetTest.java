package io.tickwire.internal.connection;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkingSetTest {
    /** A new mechanism that all sessions share must be named in {@code SHARED}, or each would list them all. */
    @Test
    void listsOneSessionsPartsHoweverManyOthersAndChannelsThereAre() {
        List<Object> alone = partsOfLast(1, 1);
        assertThat(alone).hasSizeBetween(100, 150).hasAtLeastOneElementOfType(long[].class);
        assertThat(alone).filteredOn(SendWindow.class::isInstance).hasSize(1);
        assertThat(partsOfLast(20, 30)).hasSameSizeAs(alone);
    }

    @Test
    void leavesOutWhatTheApplicationAttached() {
        assertThat(partsOfLast(1, 1)).doesNotHaveAnyElementsOfTypes(String[].class);
    }

    private static List<Object> partsOfLast(int connections, int channels) {
        Protocol protocol = Protocol.of(
                "test/1",
                IntStream.range(0, channels)
                        .mapToObj(i -> Channel.reliable("c" + i))
                        .toArray(Channel[]::new));
        Simulation sim = Simulation.withSeed(1);
        SimHost serverHost = sim.host("10.0.0.1");
        Endpoint server =
                serverHost.builder(protocol).key(Key.insecureFromSeed(1)).listen(7777);
        serverHost.afterEachStep(() -> server.poll((connection, message) -> {}, 100));
        Endpoint client = sim.host("10.0.1.1").builder(protocol).open();
        Ticket ticket = Ticket.trustingAnyServer(serverHost.address(7777));
        List<Connection> all =
                Stream.generate(() -> client.connect(ticket)).limit(connections).toList();
        sim.runUntil(() -> all.stream().allMatch(Connection::isOpen), ofSeconds(5));
        Connection last = all.get(connections - 1);
        last.attach(new String[0]);
        return WorkingSet.of(last).objects();
    }
}
