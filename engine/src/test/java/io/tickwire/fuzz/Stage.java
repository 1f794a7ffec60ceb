package io.tickwire.fuzz;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.Timing;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.transfer.FileOffer;
import io.tickwire.transfer.Transfers;
import io.tickwire.udt.Udt;
import io.tickwire.unconnected.Unconnected;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** A simulated plaintext server with every service on, which echoes what it can, and the checks that it survived. */
final class Stage {
    static final Channel ORDERED = Channel.reliable("ordered");
    static final Channel UNRELIABLE = Channel.unreliable("unreliable");
    static final Protocol PROTOCOL = Protocol.of(
            "fuzz/1", ORDERED, Channel.reliableUnordered("unordered"), UNRELIABLE, Channel.latest("latest"));
    static final int MAX_TRANSFER_BYTES = 20_000;

    private static final int PORT = 7777;
    private static final int MAX_STEPS = 500_000;

    final Simulation sim = Simulation.withSeed(1);
    final SimHost serverHost = sim.host("10.0.0.1");
    final InetSocketAddress address = serverHost.address(PORT);
    final Endpoint server;
    final List<CloseReason> closes = new ArrayList<>();

    private final UnaryOperator<Endpoint.Builder> settings;
    private final List<Endpoint> endpoints = new ArrayList<>();
    private int steps;

    /** Has small limits and short timeouts, so that a short input can reach them. */
    static Stage small() {
        return new Stage(builder -> builder.set(Limits.MEMORY_BYTES, 1L << 19)
                .set(Limits.MAX_MESSAGE_BYTES, 8000)
                .set(Limits.WINDOW_BLOCKS, 32)
                .set(Timing.KEEP_ALIVE, ofMillis(200))
                .set(Timing.IDLE_TIMEOUT, ofMillis(500))
                .set(Timing.CLOSE_TIMEOUT, ofMillis(500)));
    }

    Stage(UnaryOperator<Endpoint.Builder> settings) {
        this.settings = settings;
        server = settings.apply(serverHost.builder(PROTOCOL)).plaintext().listen(PORT);
        endpoints.add(server);
        Udt.listen(server);
        Unconnected.on(server, message -> message.reply(new byte[Math.max(0, Math.min(message.maxReplyBytes(), 2000))]))
                .advertise(new byte[100]);
        Transfers.of(server)
                .receive(
                        0,
                        MAX_TRANSFER_BYTES,
                        offer -> offer.accept(ByteBuffer.allocate((int) offer.size()), transfer -> {}));
        Transfers.of(server).receiveFiles(Long.MAX_VALUE, FileOffer::alreadyHave);
        Handler echo = new Echo();
        serverHost.afterEachStep(() -> {
            if (++steps > MAX_STEPS) {
                throw new AssertionError("the server does not rest");
            }
            server.poll(echo, Integer.MAX_VALUE);
        });
    }

    Endpoint addClient(SimHost host, Handler handler) {
        Endpoint client = settings.apply(host.builder(PROTOCOL)).open();
        endpoints.add(client);
        host.afterEachStep(() -> client.poll(handler, Integer.MAX_VALUE));
        return client;
    }

    long counter(String name) {
        return server.counters().get(name);
    }

    /** Checks that an honest newcomer can join and have a message echoed. */
    void checkServes(int messageBytes) {
        List<Integer> echoed = new ArrayList<>();
        SimHost host = sim.host("10.0.9." + endpoints.size());
        Connection connection =
                addClient(host, (from, message) -> echoed.add(message.length())).connect(Ticket.plaintext(address));
        sim.runUntil(connection::isOpen, ofSeconds(1));
        connection.send(ORDERED, new byte[messageBytes]);
        sim.runUntil(() -> echoed.equals(List.of(messageBytes)), ofSeconds(2));
    }

    /** Checks that the server still serves, that nothing threw, and that all memory comes back. */
    void checkSurvived() {
        sim.runFor(ofSeconds(1));
        checkServes(100);
        server.drain("", ofMillis(100));
        sim.runUntil(() -> server.connectionCount() == 0 && server.memoryInUseBytes() == 0, ofSeconds(5));
        endpoints.forEach(Endpoint::close);
        if (!sim.warnings().isEmpty()) {
            throw new AssertionError(sim.warnings().get(0));
        }
    }

    private final class Echo implements Handler {
        @Override
        public void onMessage(Connection connection, Message message) {
            if (message.length() <= connection.maxMessageBytes()) {
                Duration timeToLive =
                        message.length() % 4 == 1 && !message.channel().equals(Udt.STREAM) ? ofMillis(20) : null;
                connection.send(message.channel(), message.buffer(), message.offset(), message.length(), 1, timeToLive);
            }
        }

        @Override
        public void onClose(Connection connection, CloseReason reason) {
            closes.add(reason);
        }
    }
}
