package io.tickwire.connection;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.Channel;
import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.nativewire.handshake.Terms;
import io.tickwire.sim.Link;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A connected client and server on the simulator, in plaintext so that tests can look at frames. */
final class Pair {
    static final Channel ORDERED = Channel.reliable("ordered");
    static final Channel UNORDERED = Channel.reliableUnordered("unordered");
    static final Channel UNRELIABLE = Channel.unreliable("unreliable");
    static final Channel LATEST = Channel.latest("latest");
    static final Channel BULK = Channel.reliable("bulk").withPriority(0);
    static final Channel PLAIN = Channel.reliable("plain").withoutRepeats();
    static final Protocol PROTOCOL = Protocol.of("test/1", ORDERED, UNORDERED, UNRELIABLE, LATEST, BULK, PLAIN);
    static final Duration TICK = Duration.ofNanos(16_666_667);
    static final Duration RTT = ofMillis(50);

    private static final int PORT = 7777;
    private static final int CHECKSUM_BYTES = 4;

    final Simulation sim;
    final Side server;
    final Side client;

    /** The links from and to the client, which start with all of the delay. */
    final Link up;

    final Link down;

    /** Describes a pair. */
    static final class Setup {
        private final Simulation sim;
        private Duration rtt = RTT;
        private Consumer<Endpoint.Builder> server = builder -> {};
        private Consumer<Endpoint.Builder> client = builder -> {};
        private Consumer<SimHost> hosts = host -> {};
        private boolean encrypted;

        private Setup(long seed) {
            sim = Simulation.withSeed(seed);
        }

        Setup rtt(Duration roundTrip) {
            rtt = roundTrip;
            return this;
        }

        Setup server(Consumer<Endpoint.Builder> change) {
            server = server.andThen(change);
            return this;
        }

        Setup client(Consumer<Endpoint.Builder> change) {
            client = client.andThen(change);
            return this;
        }

        Setup both(Consumer<Endpoint.Builder> change) {
            return server(change).client(change);
        }

        Setup hosts(Consumer<SimHost> change) {
            hosts = change;
            return this;
        }

        /** Has the server take no capability. */
        Setup baseWire(boolean only) {
            return only ? server(builder -> builder.set(Terms.CAPABILITIES, 0)) : this;
        }

        Setup encrypted() {
            encrypted = true;
            return this;
        }

        Pair connect() {
            return new Pair(this);
        }
    }

    static Setup withSeed(long seed) {
        return new Setup(seed);
    }

    static Pair connect() {
        return withSeed(1).connect();
    }

    private Pair(Setup setup) {
        sim = setup.sim;
        SimHost serverHost = sim.host("10.0.0.1");
        SimHost clientHost = sim.host("10.0.1.1").bothWays(link -> link.delay(setup.rtt.dividedBy(2)));
        Stream.of(serverHost, clientHost).forEach(setup.hosts);
        Endpoint.Builder serverBuilder = serverHost.builder(PROTOCOL);
        Endpoint.Builder clientBuilder = clientHost.builder(PROTOCOL);
        setup.server.accept(
                setup.encrypted ? serverBuilder.key(Key.insecureFromSeed(sim.seed())) : serverBuilder.plaintext());
        setup.client.accept(clientBuilder);
        server = new Side(sim, serverHost, serverBuilder.listen(PORT));
        client = new Side(sim, clientHost, clientBuilder.open());
        up = clientHost.uplink();
        down = clientHost.downlink();
        InetSocketAddress address = serverHost.address(PORT);
        client.endpoint.connect(setup.encrypted ? Ticket.trustingAnyServer(address) : Ticket.plaintext(address));
        sim.runUntil(() -> client.opens == 1 && server.opens == 1, ofSeconds(10));
        sim.runFor(setup.rtt.multipliedBy(2).plusMillis(100));
    }

    /** Connects another client, whose delay is on its own links. The server's side then speaks to that one. */
    Side addClient(int number) {
        SimHost host = sim.host("10.0.2." + number).bothWays(link -> link.delay(RTT.dividedBy(2)));
        Side side = new Side(sim, host, host.builder(PROTOCOL).open());
        side.endpoint.connect(Ticket.plaintext(server.host.address(PORT)));
        sim.runUntil(() -> side.opens == 1, ofSeconds(10));
        return side;
    }

    void bothWays(Consumer<Link> change) {
        change.accept(up);
        change.accept(down);
    }

    void runUntilServerHas(int messages, Duration limit) {
        sim.runUntil(() -> server.received.size() >= messages, limit);
    }

    /** Runs for a time, and returns the Mbit/s of messages that the server got in it. */
    double goodputMbps(Duration span) {
        long before = server.receivedBytes;
        sim.runFor(span);
        return (server.receivedBytes - before) * 8e3 / span.toNanos();
    }

    /** Returns the offsets of a plaintext datagram's frames of one type. */
    static IntStream frames(SimDatagram datagram, int type) {
        DirectBuffer buffer = new UnsafeBuffer(datagram.buffer(), 0, datagram.length());
        int end = datagram.length() - CHECKSUM_BYTES;
        return !SessionHeader.matches(buffer)
                ? IntStream.empty()
                : IntStream.iterate(SessionHeader.BYTES, at -> at < end, at -> at + Frames.length(buffer, at, end))
                        .filter(at -> Frames.type(buffer, at) == type);
    }

    static boolean has(SimDatagram datagram, int type) {
        return frames(datagram, type).findAny().isPresent();
    }

    static LongStream blocks(SimDatagram datagram) {
        return frames(datagram, Frames.BLOCK).mapToLong(at -> DataFrame.sequence(datagram.buffer(), at, 0));
    }

    static boolean hasBlock(SimDatagram datagram, long sequence) {
        return blocks(datagram).anyMatch(found -> found == sequence);
    }

    static List<Integer> upTo(int count) {
        return IntStream.range(0, count).boxed().toList();
    }
}
