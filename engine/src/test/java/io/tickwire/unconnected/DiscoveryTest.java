package io.tickwire.unconnected;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DiscoveryTest {
    private static final InetSocketAddress BROADCAST = new InetSocketAddress("255.255.255.255", Node.PORT);

    private final Simulation sim = Simulation.withSeed(6);
    private final Node client = Node.client(sim, "10.0.0.9", builder -> builder);

    private Node server(int number, int delayMillis, byte[] description) {
        Node server = Node.server(sim, "10.0.0." + number, builder -> builder);
        server.host.bothWays(link -> link.delay(ofMillis(delayMillis)));
        server.unconnected.advertise(description);
        return server;
    }

    private List<DiscoveredServer> discover(InetSocketAddress target) {
        CompletableFuture<List<DiscoveredServer>> result = client.unconnected.discover(target, ofSeconds(1));
        sim.runUntil(result::isDone, ofMillis(1100));
        return result.join();
    }

    @Test
    void shouldListServersNearestFirstDespiteALostQuery() {
        byte[] longest = Node.pattern(Unconnected.MAX_DESCRIPTION_BYTES, 1);
        Node far = server(1, 20, longest);
        Node near = server(2, 5, new byte[0]);
        server(3, 1, new byte[1]).unconnected.advertise(null);
        near.host.downlink().dropNext(2);

        List<DiscoveredServer> found = discover(BROADCAST);

        assertThat(found).extracting(DiscoveredServer::address).containsExactly(near.address(), far.address());
        assertThat(found).extracting(server -> server.ping().toMillis()).containsExactly(10L, 40L);
        assertThat(found).extracting(DiscoveredServer::description).containsExactly(new byte[0], longest);
        assertThat(far.messages).isEmpty();
        assertThat(client.messages).isEmpty();
    }

    @Test
    void shouldFindOnlyTheMembersOfAGroup() {
        InetSocketAddress group = new InetSocketAddress("239.1.2.3", Node.PORT);
        Node member = server(1, 1, new byte[1]);
        server(2, 1, new byte[2]);
        CompletableFuture<Void> joined = member.unconnected.joinGroup(group.getAddress());
        sim.runUntil(joined::isDone, ofMillis(10));
        assertThat(discover(group)).extracting(DiscoveredServer::address).containsExactly(member.address());
    }

    @Test
    void shouldFailWhenNoQueryCanBeSent() {
        client.host.failSends(ofSeconds(5));
        assertThatThrownBy(() -> discover(BROADCAST)).hasMessageContaining("could not send to");
    }

    @Test
    void shouldRefuseADescriptionThatIsTooLong() {
        assertThatThrownBy(() -> client.unconnected.advertise(new byte[1025])).hasMessageContainingAll("1025", "1024");
    }
}
