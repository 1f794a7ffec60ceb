package io.tickwire.security;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.sim.SimDatagram;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MigrationTest {
    private final World world = World.started();
    private final Party client = world.join(world.pinned());

    @Test
    void aTransferFollowsItsClientAcrossPortsAndNetworks() {
        List<String> sent = new ArrayList<>();
        Party server = world.server;
        var game = world.sim.every(ofMillis(10), () -> {
            sent.add(sent.size() + " ".repeat(2000));
            client.say(sent.get(sent.size() - 1));
            server.say(sent.get(sent.size() - 1));
        });
        world.sim.runFor(ofSeconds(5));
        assertResumesAfter(client.host::rebindPorts);
        world.sim.runFor(ofSeconds(5));
        assertResumesAfter(() -> client.host.changeAddress("192.168.7.7"));
        game.cancel();
        world.sim.runFor(ofSeconds(2));

        assertThat(server.messages).isEqualTo(sent);
        assertThat(client.messages).isEqualTo(sent);
        assertThat(server.connection().remoteAddress().getHostString()).isEqualTo("192.168.7.7");
        assertThat(server.counter("migrations")).isEqualTo(2);
    }

    private void assertResumesAfter(Runnable move) {
        InetSocketAddress old = world.server.connection().remoteAddress();
        move.run();
        int heard = client.messages.size();
        world.sim.runUntil(() -> client.messages.size() > heard, World.RTT.multipliedBy(3));
        assertThat(world.server.connection().remoteAddress()).isNotEqualTo(old);
    }

    @Test
    void aCopyFromAThirdAddressDoesNotMoveIt() {
        world.assertTalks(client);
        world.sim.runFor(ofMillis(200));
        InetSocketAddress home = world.server.connection().remoteAddress();
        List.copyOf(world.wire).stream()
                .filter(datagram -> World.isSession(datagram) && datagram.from().equals(home))
                .forEach(old -> world.stranger.send(world.address, old.toBytes()));
        world.sim.runFor(ofSeconds(1));

        assertThat(world.server.counter("dropped_replayed")).isPositive();
        assertThat(world.stranger.received()).isEmpty();
        assertThat(world.server.connection().remoteAddress()).isEqualTo(home);
    }

    @Test
    void norDoesACopyThatOutrunsTheOriginal() {
        InetSocketAddress home = world.server.connection().remoteAddress();
        client.say("once");
        SimDatagram fresh = world.next(
                datagram -> World.isSession(datagram) && datagram.from().equals(home));
        world.stranger.send(world.address, fresh.toBytes());
        world.server.say("x".repeat(20_000));
        world.sim.runFor(ofSeconds(5));

        assertThat(world.stranger.received().stream()
                        .mapToInt(SimDatagram::length)
                        .sum())
                .isLessThanOrEqualTo(3 * fresh.length());
        assertThat(world.server.connection().remoteAddress()).isEqualTo(home);
        assertThat(world.server.messages).containsExactly("once");
        assertThat(client.messages).hasSize(1);
    }

    @Test
    void aDatagramOvertakenByAThousandOthersStillCounts() {
        Channel state = World.GAME.channels().get(1);
        client.host.uplink().dropNext(1);
        client.connection().send(state, new byte[1]);
        SimDatagram late = world.next(
                datagram -> World.isSession(datagram) && datagram.to().equals(world.address));
        for (int i = 0; i < 1000; i++) {
            client.say("next");
            world.sim.runFor(ofMillis(1));
        }
        long before = world.server.rejected();
        world.inject(late, late.toBytes());
        assertThat(world.server.counter("dropped_replayed")).isZero();
        world.inject(late, late.toBytes());
        assertThat(world.server.counter("dropped_replayed")).isOne();
        assertThat(world.server.rejected()).isGreaterThan(before);
    }
}
