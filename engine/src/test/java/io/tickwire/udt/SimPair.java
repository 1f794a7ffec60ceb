package io.tickwire.udt;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.Endpoint;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.util.function.UnaryOperator;

/** A UDT server and client on the simulator, 20 ms of round trip apart. */
final class SimPair {
    final Simulation sim = Simulation.withSeed(7);
    final SimHost serverHost = sim.host("10.0.0.1");
    final SimHost clientHost = sim.host("10.0.0.2").bothWays(link -> link.delay(ofMillis(10)));
    final InetSocketAddress address = serverHost.address(9000);
    final Peer server;
    final Peer client;

    SimPair() {
        this(builder -> builder, builder -> builder);
    }

    SimPair(
            UnaryOperator<Endpoint.Builder> serverSettings,
            UnaryOperator<Endpoint.Builder> clientSettings,
            Udt.Mode... modes) {
        server = polled(
                serverHost,
                serverSettings
                        .apply(serverHost.builder(Peer.NATIVE).plaintext())
                        .listen(9000));
        client = polled(
                clientHost,
                clientSettings.apply(clientHost.builder(Peer.NATIVE)).open());
        Udt.listen(server.endpoint, modes);
    }

    private static Peer polled(SimHost host, Endpoint endpoint) {
        Peer peer = new Peer(endpoint);
        host.afterEachStep(() -> {
            if (peer.polling) {
                endpoint.poll(peer, Integer.MAX_VALUE);
            }
        });
        return peer;
    }

    SimPair connect(Udt.Mode mode) {
        Udt.connect(client.endpoint, address, mode);
        sim.runUntil(() -> client.opens > 0 && server.opens > 0, ofSeconds(10));
        sim.runFor(ofMillis(50));
        return this;
    }

    static boolean isData(SimDatagram datagram) {
        return !UdtHeader.isControl(datagram.buffer());
    }

    static boolean is(SimDatagram datagram, int type) {
        return !isData(datagram) && UdtHeader.type(datagram.buffer()) == type;
    }
}
