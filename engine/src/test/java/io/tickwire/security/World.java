package io.tickwire.security;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.codec.handshake.HelloPacket;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;
import org.agrona.concurrent.UnsafeBuffer;

/** A server, clients 50 ms of round trip away, and a stranger who sees their datagrams and is closer to both. */
final class World {
    static final Channel CHAT = Channel.reliable("chat");
    static final Protocol GAME = Protocol.of("game/1", CHAT, Channel.latest("state"));
    static final Key KEY = Key.insecureFromSeed(1);
    static final Duration ONE_WAY = ofMillis(25);
    static final Duration RTT = ofMillis(50);

    final Simulation sim;
    final SimHost serverHost;
    final InetSocketAddress address;
    final RawSocket stranger;

    /** What the server and the clients sent, in order, whether or not it arrived. */
    final List<SimDatagram> wire = new ArrayList<>();

    Party server;

    private int hosts;

    World(long seed) {
        sim = Simulation.withSeed(seed);
        serverHost = host("10.0.0.1");
        address = serverHost.address(7777);
        stranger = sim.host("10.6.6.6").rawSocket(0);
    }

    static World started() {
        return new World(1).start(builder -> builder.key(KEY));
    }

    /** Starts the server, after a crash of the one before if there was one. */
    World start(UnaryOperator<Endpoint.Builder> settings) {
        serverHost.crash();
        server = new Party(serverHost, settings.apply(serverHost.builder(GAME)).listen(address));
        return this;
    }

    SimHost host(String ip) {
        SimHost host = sim.host(ip);
        host.uplink().delay(ONE_WAY).tap(datagram -> wire.add(datagram.copy()));
        return host;
    }

    SimHost host() {
        hosts++;
        return host("10.1." + hosts / 250 + "." + (hosts % 250 + 1));
    }

    Party client() {
        return client(host(), builder -> builder);
    }

    Party client(SimHost host, UnaryOperator<Endpoint.Builder> settings) {
        return new Party(host, settings.apply(host.builder(GAME)).open());
    }

    Ticket pinned() {
        return Ticket.pinned(address, KEY.publicKey());
    }

    Party dial(Ticket ticket) {
        Party client = client();
        client.endpoint.connect(ticket);
        return client;
    }

    Party join(Ticket ticket) {
        return awaitOpen(dial(ticket));
    }

    Party awaitOpen(Party client) {
        sim.runUntil(client::hasOutcome, ofSeconds(11));
        assertThat(client.closed).isEmpty();
        return client;
    }

    /** Returns the text of a client's refusal, which must have this cause. */
    String awaitRefusal(Party client, Cause cause) {
        sim.runUntil(client::hasOutcome, ofSeconds(30));
        assertThat(client.opened).isEmpty();
        assertThat(client.closed)
                .extracting(CloseReason::cause)
                .as("%s", client.closed)
                .containsExactly(cause);
        return client.closed.get(0).text();
    }

    /** Checks that a client and the server's newest connection hear each other. */
    void assertTalks(Party client) {
        String text = "at " + sim.nowNs();
        client.say(text);
        server.say(text);
        sim.runUntil(() -> client.messages.contains(text) && server.messages.contains(text), ofSeconds(8));
        assertThat(client.closed).isEmpty();
    }

    /** Runs until a matching datagram has just been sent. */
    SimDatagram next(Predicate<SimDatagram> wanted) {
        int from = wire.size();
        sim.runUntil(() -> wire.subList(from, wire.size()).stream().anyMatch(wanted), ofSeconds(5));
        return wire.subList(from, wire.size()).stream()
                .filter(wanted)
                .findFirst()
                .orElseThrow();
    }

    SimDatagram first(PacketType type) {
        return wire.stream().filter(is(type)).findFirst().orElseThrow();
    }

    /** Delivers other bytes under a datagram's addresses, ahead of it if it is still on its way. */
    void inject(SimDatagram like, byte[] bytes) {
        stranger.sendFrom(like.from(), like.to(), bytes);
        sim.runFor(Duration.ofNanos(5000));
    }

    static Predicate<SimDatagram> is(PacketType type) {
        return datagram -> PacketType.of(datagram.buffer()) == type;
    }

    static boolean isSession(SimDatagram datagram) {
        return (datagram.buffer().getByte(0) & 0xF0) == 0xC0;
    }

    static byte[] flipped(SimDatagram datagram, int bit) {
        byte[] bytes = datagram.toBytes();
        bytes[bit / 8] ^= (byte) (1 << bit % 8);
        return bytes;
    }

    /** Mends the checksum of a handshake packet, as anyone can. */
    static byte[] checksummed(byte[] packet) {
        CRC32C crc = new CRC32C();
        crc.update(packet, 0, packet.length - 4);
        return ByteBuffer.wrap(packet)
                .putInt(packet.length - 4, (int) crc.getValue())
                .array();
    }

    static byte[] hello(long nonce) {
        byte[] packet = new byte[HelloPacket.MIN_BYTES];
        HelloPacket.write(new UnsafeBuffer(packet), nonce, 0, packet.length);
        return checksummed(packet);
    }
}
