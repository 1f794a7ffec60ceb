package io.tickwire.connection;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.CloseReason.Retry;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Key;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Redirect;
import io.tickwire.Room;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.codec.session.Frames;
import io.tickwire.internal.nativewire.handshake.Terms;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedirectTest {
    private Simulation sim;
    private Zone first;
    private Zone second;
    private Player player;

    /** Echoes, and polls and ticks 60 times a second. */
    private class Zone implements Handler {
        final SimHost host;
        final Endpoint endpoint;
        final List<Integer> applied = new ArrayList<>();
        final List<CloseReason> failures = new ArrayList<>();
        final List<CloseReason> closes = new ArrayList<>();
        Consumer<JoinRequest> door = JoinRequest::accept;
        Consumer<Connection> greeting = opened -> {};
        Connection connection;

        Zone(String ip, Consumer<Endpoint.Builder> change) {
            host = sim.host(ip);
            Endpoint.Builder builder = host.builder(Pair.PROTOCOL).plaintext();
            change.accept(builder);
            endpoint = builder.listen(7777);
            host.every(Pair.TICK, () -> {
                endpoint.poll(this, 1000);
                if (connection != null) {
                    connection.send(Pair.UNRELIABLE, new byte[50]);
                }
            });
        }

        Ticket ticket() {
            return Ticket.plaintext(host.address(7777));
        }

        @Override
        public void onJoin(JoinRequest request) {
            door.accept(request);
        }

        @Override
        public void onOpen(Connection opened) {
            connection = opened;
            greeting.accept(opened);
        }

        @Override
        public void onMessage(Connection from, Message message) {
            applied.add(ByteBuffer.wrap(message.toBytes()).getInt());
            from.send(message);
        }

        @Override
        public void onRedirectFailed(Connection from, CloseReason reason) {
            failures.add(reason);
        }

        @Override
        public void onClose(Connection from, CloseReason reason) {
            closes.add(reason);
        }
    }

    /** Sends a numbered input with each tick. */
    private class Player implements Handler {
        final SimHost host = sim.host("10.0.1.1").bothWays(link -> link.delay(Pair.RTT.dividedBy(2)));
        final Endpoint endpoint = host.builder(Pair.PROTOCOL).open();
        final List<Integer> echoes = new ArrayList<>();
        final List<Integer> sentAtOpen = new ArrayList<>();
        final List<CloseReason> closes = new ArrayList<>();
        Consumer<Redirect> answer = Redirect::follow;
        Room room = endpoint;
        Connection connection;
        boolean playing = true;
        int sent;
        long snapshotNs;
        long longestGapNs;

        Player() {
            host.every(Pair.TICK, () -> {
                room.poll(this, 1000);
                if (playing && connection != null) {
                    ByteBuffer input = ByteBuffer.allocate(4).putInt(0, sent);
                    sent += connection.send(Pair.ORDERED, input) == SendResult.QUEUED ? 1 : 0;
                }
            });
        }

        @Override
        public void onOpen(Connection opened) {
            connection = opened;
            sentAtOpen.add(sent);
        }

        @Override
        public void onRedirect(Connection from, Redirect redirect) {
            answer.accept(redirect);
        }

        @Override
        public void onMessage(Connection from, Message message) {
            if (message.channel() == Pair.ORDERED) {
                echoes.add(ByteBuffer.wrap(message.toBytes()).getInt());
            } else if (from == connection) {
                longestGapNs = snapshotNs == 0 ? 0 : Math.max(longestGapNs, sim.nowNs() - snapshotNs);
                snapshotNs = sim.nowNs();
            }
        }

        @Override
        public void onClose(Connection from, CloseReason reason) {
            closes.add(reason);
        }
    }

    private void start(long seed, Consumer<Endpoint.Builder> firstZone) {
        sim = Simulation.withSeed(seed);
        first = new Zone("10.0.0.1", firstZone);
        second = new Zone("10.0.0.2", builder -> {});
        player = new Player();
        player.endpoint.connect(first.ticket());
        sim.runFor(ofSeconds(1));
    }

    private void start() {
        start(1, builder -> {});
    }

    private void finishAfter(Duration play) {
        sim.runFor(play);
        player.playing = false;
        sim.runFor(ofSeconds(3));
    }

    private void assertEachInputWasAppliedOnce() {
        assertThat(Stream.concat(first.applied.stream(), second.applied.stream()))
                .containsExactlyInAnyOrderElementsOf(Pair.upTo(player.sent));
        assertThat(player.echoes).containsExactlyInAnyOrderElementsOf(Pair.upTo(player.sent));
    }

    private static List<Cause> causes(List<CloseReason> reasons) {
        return reasons.stream().map(CloseReason::cause).toList();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.05, 0.3})
    void shouldSplitTheInputsExactlyAtTheNewOpen(double loss) {
        for (int seed = 0; seed < 15; seed++) {
            start(seed, builder -> {});
            player.host.bothWays(link -> link.loss(loss));
            sim.runFor(ofMillis(seed * 7L));
            assertThat(first.connection.redirect(second.ticket())).isTrue();
            assertThat(first.connection.redirect(second.ticket()))
                    .as("a second at once")
                    .isFalse();
            finishAfter(ofSeconds(5));

            assertThat(first.applied).isEqualTo(Pair.upTo(player.sentAtOpen.get(1)));
            assertEachInputWasAppliedOnce();
            for (List<CloseReason> closes : List.of(first.closes, player.closes)) {
                assertThat(closes).containsExactly(new CloseReason(Cause.REDIRECTED, "to 10.0.0.2 port 7777", false));
            }
            assertThat(first.endpoint.counters()).containsEntry("connections_broken", 0L);
            if (loss <= 0.05) {
                assertThat(player.longestGapNs)
                        .isLessThanOrEqualTo(2 * Pair.TICK.toNanos() + (loss == 0 ? 0 : Pair.RTT.toNanos()));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"REFUSED", "CONNECT_TIMED_OUT", "UNREACHABLE", "INCOMPATIBLE", "DECLINED"})
    void shouldKeepThePlayerAndTellTheServerWhy(Cause cause) {
        start();
        Ticket ticket = second.ticket();
        switch (cause) {
            case REFUSED -> second.door = request -> request.refuse("zone is full");
            case CONNECT_TIMED_OUT -> second.host.downlink().loss(1);
            case UNREACHABLE -> ticket = Ticket.plaintext(InetSocketAddress.createUnresolved("nowhere.example", 1));
            case INCOMPATIBLE ->
                ticket = Ticket.pinned(ticket.address(), Key.insecureFromSeed(1).publicKey());
            default -> player.answer = redirect -> {};
        }
        int[] results = {0};
        player.host.uplink().dropIf(datagram -> Pair.has(datagram, Frames.REDIRECT_RESULT) && results[0]++ == 0);
        first.connection.redirect(ticket);
        sim.runFor(ofSeconds(12));

        assertThat(causes(first.failures)).containsExactly(cause);
        assertThat(first.connection.isOpen()).isTrue();

        second.door = JoinRequest::accept;
        second.host.downlink().loss(0);
        player.answer = Redirect::follow;
        assertThat(first.connection.redirect(second.ticket())).isTrue();
        finishAfter(ofSeconds(1));

        assertThat(causes(first.closes)).containsExactly(Cause.REDIRECTED);
        assertEachInputWasAppliedOnce();
    }

    @Test
    void shouldAnswerEachOfMoreRedirectsThanTheSerialCounts() {
        start();
        player.host.bothWays(link -> link.loss(0.1).duplicate(0.2));
        int[] asked = {0};
        player.answer = redirect -> redirect.decline("no " + asked[0]++);
        for (int i = 0; i < 300; i++) {
            assertThat(first.connection.redirect(second.ticket())).isTrue();
            int count = i + 1;
            sim.runUntil(() -> first.failures.size() == count, ofSeconds(5));
            assertThat(first.failures.get(i).text()).isEqualTo("no " + i);
        }
    }

    @Test
    void shouldSayAtOnceThatAPeerKnowsNoRedirects() {
        start(1, builder -> builder.set(Terms.CAPABILITIES, 0));
        first.connection.redirect(second.ticket());
        sim.runFor(Pair.TICK);

        assertThat(causes(first.failures)).containsExactly(Cause.INCOMPATIBLE);
    }

    @Test
    void shouldCarryATicketOfSeveralPartsAheadOfAClose() {
        start();
        String name = "zone.".repeat(49) + "example";
        sim.name(name, "10.0.0.2");
        int[] tickets = {0};
        player.host.downlink().dropIf(datagram -> Pair.has(datagram, Frames.REDIRECT) && tickets[0]++ < 2);
        first.connection.redirect(Ticket.plaintext(InetSocketAddress.createUnresolved(name, 7777)));
        first.endpoint.drain("deploy", ofSeconds(5));
        finishAfter(ofSeconds(2));

        assertThat(second.connection.isOpen()).isTrue();
        assertEachInputWasAppliedOnce();
    }

    @Test
    void shouldFollowARedirectThatComesBeforeTheNewOpenIsPolled() {
        start();
        Zone third = new Zone("10.0.0.3", builder -> {});
        second.greeting = opened -> opened.redirect(third.ticket());
        player.answer = redirect -> {
            redirect.follow();
            player.answer = Redirect::follow;
            player.room = player.endpoint.newRoom();
        };
        first.connection.redirect(second.ticket());
        sim.runFor(ofSeconds(1));
        player.room = player.endpoint;
        sim.runFor(ofSeconds(1));

        assertThat(causes(player.closes)).containsExactly(Cause.REDIRECTED, Cause.REDIRECTED);
        assertThat(third.applied).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shouldNotBringAPlayerWhoQuitOrWasKickedToTheNewServer(boolean kicked) {
        start();
        second.host.downlink().delay(ofMillis(200));
        first.connection.redirect(second.ticket());
        sim.runFor(ofMillis(100));
        if (kicked) {
            first.connection.kick(1, "cheating");
        } else {
            player.connection.close("quit");
        }
        sim.runFor(ofSeconds(2));

        assertThat(second.connection).isNull();
        assertThat(causes(first.closes)).containsExactly(kicked ? Cause.KICKED : Cause.CLOSED_BY_PEER);
        assertThat(player.endpoint.connectionCount()).isZero();
    }

    @Test
    void shouldSayThatDataIsUnconfirmedIfTheOldPathDiesMeanwhile() {
        start();
        first.connection.redirect(second.ticket());
        sim.runFor(ofMillis(60));
        first.host.downlink().loss(1);
        finishAfter(ofSeconds(8));

        assertThat(player.closes).containsExactly(new CloseReason(Cause.REDIRECTED, "to 10.0.0.2 port 7777", true));
        assertThat(player.connection.isOpen()).isTrue();
    }

    @Test
    void shouldNotCallTheOldServersDataCompleteBeforeItsClose() {
        start();
        player.playing = false;
        first.connection.redirect(second.ticket());
        sim.runFor(ofMillis(100));
        first.host.uplink().loss(1);
        first.connection.send(Pair.ORDERED, new byte[4]);
        sim.runFor(ofSeconds(8));

        assertThat(player.closes).containsExactly(new CloseReason(Cause.REDIRECTED, "to 10.0.0.2 port 7777", true));
    }

    @Test
    void shouldRepairTheFirstInputsAsTheOldConnectionHadLearntTo() {
        start();
        player.host.uplink().loss(0.1);
        sim.runFor(ofSeconds(5));
        player.host.uplink().loss(0);
        first.connection.redirect(second.ticket());
        sim.runUntil(() -> player.sentAtOpen.size() == 2, ofSeconds(1));
        int[] datagrams = {0};
        player.host
                .uplink()
                .dropIf(datagram -> datagram.to().equals(second.host.address(7777))
                        && Pair.has(datagram, Frames.BLOCK)
                        && ++datagrams[0] > 3
                        && datagrams[0] <= 5);
        sim.runFor(ofMillis(500));

        assertThat(datagrams[0]).isGreaterThan(5);
        assertThat(player.connection.stats().blocksResent()).isZero();
    }

    @Test
    void shouldSayWhetherAFailureIsWorthAnotherTry() {
        start();
        Zone full = new Zone("10.0.0.3", builder -> builder.set(Limits.MAX_CONNECTIONS, 1));
        second.endpoint.connect(full.ticket());
        sim.runFor(ofSeconds(1));
        second.door = request -> request.refuse("banned");
        for (Ticket ticket : List.of(
                full.ticket(),
                second.ticket(),
                Ticket.trustingAnyServer(second.ticket().address()))) {
            first.connection.redirect(ticket);
            sim.runFor(ofSeconds(1));
        }

        assertThat(first.failures)
                .extracting(CloseReason::retry)
                .containsExactly(Retry.LATER, Retry.GAME_DECIDES, Retry.NEVER);
    }

    @Test
    void shouldKeepTheRoomAndTheAttachmentAndTakeOneAnswer() {
        start();
        Connection old = player.connection;
        player.room = player.endpoint.newRoom();
        old.moveTo(player.room);
        old.attach("hero");
        List<Redirect> asked = new ArrayList<>();
        player.answer = redirect -> {
            asked.add(redirect);
            redirect.follow();
        };
        first.connection.redirect(second.ticket());
        sim.runFor(ofSeconds(1));

        assertThat(player.connection).isNotSameAs(old);
        assertThat(player.connection.attachment()).isEqualTo("hero");
        assertThatIllegalStateException().isThrownBy(asked.get(0)::follow);
        assertThat(first.connection.redirect(second.ticket())).isFalse();
    }
}
