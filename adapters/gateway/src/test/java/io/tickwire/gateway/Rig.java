package io.tickwire.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.GatewayAddress;
import io.tickwire.Tunnel;
import io.tickwire.TunnelKey;
import io.tickwire.internal.host.Carriage;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;

/**
 * A gateway on loopback with one server, which is {@code /direct} by its address and {@code /relayed} by its tunnel.
 */
abstract class Rig {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);
    static final TunnelKey KEY = TunnelKey.generate();

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    Gateway gateway;
    BareServer server;
    InetSocketAddress relay;

    void start(Gateway.Builder builder) {
        gateway = closeLater(builder.listen(ANY_PORT));
        relay = gateway.addRelay("relayed", 0, KEY);
        server = closeLater(new BareServer(new Tunnel(relay, KEY)));
        gateway.addServer("direct", server.endpoint.localAddress());
        await(() -> server.endpoint.counters().get("tunnels_opened") > 0);
    }

    GatewayAddress address(String name) {
        return gateway.address("127.0.0.1", name);
    }

    BareClient open(Carriage carriage, String name) throws Exception {
        return closeLater(carriage == Carriage.UDP ? BareClient.udp(relay) : BareClient.open(carriage, address(name)));
    }

    static void assertEchoes(BareClient client) throws InterruptedException {
        long number = System.nanoTime();
        client.send(BareServer.request(1200, 1200, number));
        byte[] answer = client.take();
        assertThat(answer).hasSize(1200);
        assertThat(BareServer.numberOf(answer)).isEqualTo(number);
    }

    long count(String counter) {
        return gateway.counters().get(counter);
    }

    void awaitCount(String counter) {
        await(() -> count(counter) > 0);
    }

    void await(BooleanSupplier condition) {
        long deadlineNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadlineNs > 0) {
                throw new AssertionError("it never happened: " + gateway.counters());
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
        }
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }
}
