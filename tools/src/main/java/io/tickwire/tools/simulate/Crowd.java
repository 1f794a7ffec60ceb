package io.tickwire.tools.simulate;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.sim.Link;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A server with little memory, dozens of clients that take all they can of it, and a few players who only play. The
 * players' links are healthy, so nothing but the crowd can delay their messages.
 */
final class Crowd {
    private static final Channel PLAY = Channel.reliable("play");
    private static final List<Channel> BULKY = List.of(
            Channel.reliable("bulk").withPriority(0),
            Channel.reliable("ordered"),
            Channel.reliableUnordered("unordered"),
            Channel.unreliable("unreliable"),
            Channel.latest("latest"));
    private static final Protocol PROTOCOL =
            Protocol.of("crowd/1", PLAY, BULKY.get(0), BULKY.get(1), BULKY.get(2), BULKY.get(3), BULKY.get(4));
    private static final int PORT = 7777;
    private static final int ONE_SEED_IN = 10;
    private static final Duration LENGTH = ofSeconds(3);
    private static final Duration TICK = ofMillis(20);
    private static final int ALLOWED_ROUND_TRIPS = 4;
    private static final int ALLOWED_TICKS = 5;
    /** Bounds the cost of a tick, since a latest channel never refuses. */
    private static final int MAX_FLOOD_MESSAGES = 8;

    private enum Role {
        PLAYER,
        /** Uploads without end, and is read. */
        GREEDY,
        /** Uploads what the server defers for good. */
        DEFERRED,
        /** Is sent all that fits, and reads none of it. */
        DEAF,
        /** Uploads and downloads, and vanishes in the middle of both. */
        SILENT
    }

    final Simulation sim;
    long messagesChecked;

    private final Dice dice;
    private final Referee referee;
    private final UnaryOperator<Endpoint> tamper;
    private final int maxMessageBytes;
    private final UnsafeBuffer bulk;
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final List<Member> members = new ArrayList<>();
    private final Endpoint server;

    /** Tells whether a seed has a crowd as well as a world. */
    static boolean gathersFor(long seed) {
        return seed % ONE_SEED_IN == 0;
    }

    /** Builds a crowd. {@code tamper} stands between each endpoint and its checkers, for planting faults. */
    Crowd(long seed, Consumer<String> trace, UnaryOperator<Endpoint> tamper) {
        this.tamper = tamper;
        sim = Simulation.withSeed(seed);
        dice = new Dice(sim.random());
        referee = new Referee(sim, trace);
        int memoryBytes = dice.scale(2 << 20, 12 << 20);
        maxMessageBytes = dice.scale(2000, 150_000);
        bulk = new UnsafeBuffer(new byte[maxMessageBytes]);
        SimHost host = sim.host("10.0.0.1");
        server = track(describe(host, memoryBytes).plaintext().listen(PORT));
        Handler game = new ServerGame();
        host.every(TICK, () -> {
            server.poll(game, Integer.MAX_VALUE);
            members.forEach(Member::serve);
            server.flush();
            long inUse = server.memoryInUseBytes();
            referee.check(inUse <= memoryBytes, Rule.MEMORY_BOUND, "the crowd's server holds", inUse, "bytes");
        });
        List<Role> rude = List.of(Role.GREEDY, Role.DEFERRED, Role.DEAF, Role.SILENT);
        Role common = dice.pick(rude);
        int count = dice.between(24, 60);
        int spreadMs = dice.oneIn(3) ? 1 : 1500;
        referee.note("a crowd of", count, "shares", memoryBytes, "bytes, with messages of up to", maxMessageBytes);
        for (int i = 0; i < count; i++) {
            Role role = i % 12 == 0 ? Role.PLAYER : dice.oneIn(4) ? dice.pick(rude) : common;
            sim.after(ofMillis(dice.between(1, spreadMs)), () -> members.add(new Member(role, members.size())));
        }
    }

    Optional<Referee.Violation> run() {
        try {
            while (sim.nowNs() < LENGTH.toNanos() && referee.violation().isEmpty()) {
                sim.runFor(TICK);
            }
            for (Endpoint endpoint : endpoints) {
                long errors = endpoint.counters().getOrDefault("internal_errors", 0L);
                referee.check(errors == 0, Rule.NO_INTERNAL_ERROR, "in the crowd:", sim.warnings());
                endpoint.close();
            }
        } catch (RuntimeException | AssertionError thrown) {
            referee.onThrown(thrown);
        }
        return referee.violation();
    }

    private Endpoint.Builder describe(SimHost host, long memoryBytes) {
        return host.builder(PROTOCOL)
                .threading(dice.oneIn(3) ? Threading.CALLER : Threading.OWN_THREAD)
                .set(Limits.MEMORY_BYTES, memoryBytes)
                .set(Limits.MAX_MESSAGE_BYTES, maxMessageBytes);
    }

    private Endpoint track(Endpoint endpoint) {
        endpoints.add(endpoint);
        return tamper.apply(endpoint);
    }

    private final class ServerGame implements Handler {
        @Override
        public void onJoin(JoinRequest request) {
            request.accept(members.get(request.payload()[0]));
        }

        @Override
        public void onOpen(Connection connection) {
            memberOf(connection).down.connection = connection;
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            Member member = memberOf(connection);
            if (message.channel().equals(PLAY)) {
                member.up.onArrived(message);
                messagesChecked++;
            } else if (member.role == Role.DEFERRED || member.role == Role.PLAYER) {
                message.defer();
            }
        }

        private Member memberOf(Connection connection) {
            return (Member) requireNonNull(connection.attachment());
        }
    }

    /** One client, and what the server does for it. */
    private final class Member implements Handler {
        final Role role;
        final Heartbeat up;
        final Heartbeat down;
        private final List<Channel> flooded = List.of(dice.pick(BULKY), dice.pick(BULKY));
        private final int bulkBytes = dice.scale(600, maxMessageBytes);
        /** A player may have an upload that the server defers, beside their play. */
        private final boolean uploads;

        Member(Role role, int index) {
            this.role = role;
            Duration delay = dice.millis(5, 60);
            SimHost host = sim.host("10.0.1." + (index + 1)).bothWays(link -> link.delay(delay));
            if (role != Role.PLAYER) {
                double loss = dice.shareOrNone(0.05);
                int bitsPerSecond = dice.scale(500_000, 2_000_000);
                host.bothWays(link -> link.rate(bitsPerSecond, 30_000).loss(loss));
            }
            if (role == Role.SILENT) {
                sim.after(dice.millis(200, 1500), () -> host.bothWays(Link::cut));
            }
            uploads = role == Role.PLAYER ? dice.oneIn(3) : role != Role.DEAF;
            Duration allowed = delay.multipliedBy(2 * ALLOWED_ROUND_TRIPS).plus(TICK.multipliedBy(ALLOWED_TICKS));
            up = new Heartbeat(sim, referee, PLAY, "from player " + index, allowed);
            down = new Heartbeat(sim, referee, PLAY, "to player " + index, allowed);
            referee.note(role, index, "joins from", delay.toMillis(), "ms away with", bulkBytes, "bytes for", flooded);
            Endpoint endpoint = track(describe(host, 1 << 20).open());
            endpoint.connect(Ticket.plaintext(server.localAddress()), new byte[] {(byte) index});
            host.every(TICK, () -> {
                endpoint.poll(this, Integer.MAX_VALUE);
                act(up, uploads, role == Role.PLAYER ? BULKY.subList(0, 1) : flooded);
                endpoint.flush();
            });
        }

        void serve() {
            act(down, role == Role.DEAF || role == Role.SILENT, flooded);
        }

        private void act(Heartbeat way, boolean floods, List<Channel> channels) {
            Connection connection = way.connection;
            if (role == Role.PLAYER) {
                way.beat();
            }
            for (int i = 0; floods && connection != null && i < channels.size(); i++) {
                int left = Math.min(MAX_FLOOD_MESSAGES, 1 + maxMessageBytes / bulkBytes);
                while (left > 0 && connection.send(channels.get(i), bulk, 0, bulkBytes) == SendResult.QUEUED) {
                    left--;
                }
            }
        }

        @Override
        public void onOpen(Connection connection) {
            up.connection = connection;
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            if (message.channel().equals(PLAY)) {
                down.onArrived(message);
                messagesChecked++;
            } else if (role == Role.DEAF) {
                message.defer();
            }
        }

        @Override
        public void onClose(Connection connection, CloseReason reason) {
            referee.check(role != Role.PLAYER, Rule.ISOLATION, "a player in the crowd was cut off:", reason);
        }
    }
}
