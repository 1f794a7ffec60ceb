package io.tickwire.udt;

import static io.tickwire.udt.SimPair.is;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Limits;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.codec.udt.UdtAck;
import io.tickwire.codec.udt.UdtDrop;
import io.tickwire.codec.udt.UdtHandshake;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.codec.udt.UdtNak;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimDatagram;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UdtLifecycleTest {
    @Test
    void shouldAnswerEveryCallThatADrainPassesOn() {
        SimPair pair = new SimPair().connect(Udt.Mode.MESSAGE);
        pair.server.polling = false;
        List<SendResult> answers = new ArrayList<>();
        pair.serverHost.every(
                ofMillis(33), () -> pair.server.endpoint.poll((from, call) -> answers.add(from.send(call)), 100));
        pair.client.polling = false;
        int[] answered = {0};
        pair.clientHost.every(ofMillis(5), () -> {
            pair.client.endpoint.poll((from, answer) -> answered[0]++, 100);
            pair.client.connection.send(
                    pair.client.connection.protocol().channels().get(0), new byte[16]);
        });
        pair.sim.runFor(ofSeconds(1));
        pair.server.endpoint.drain("deploy", ofSeconds(10));
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.server.endpoint.connectionCount()).isZero();
        assertThat(answers).containsOnly(SendResult.QUEUED).hasSize(answered[0]);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void shouldOpenOnceWhicheverPacketIsLost(int lost) {
        SimPair pair = new SimPair();
        int[] seen = {0};
        pair.clientHost.bothWays(
                link -> link.dropIf(datagram -> seen[0]++ == lost).duplicate(0.5));
        pair.server.sendPatterned(3);
        pair.connect(Udt.Mode.MESSAGE);
        pair.sim.runFor(ofSeconds(30));
        assertThat(List.of(pair.client.opens, pair.server.opens)).containsOnly(1);
        assertThat(pair.client.closes).isEmpty();
        pair.client.assertReceivedPatterned(3);
    }

    @Test
    void shouldShareThePortAndTheLimitWithNativeConnections() {
        SimPair pair = new SimPair(builder -> builder.set(Limits.MAX_CONNECTIONS, 2), builder -> builder);
        pair.connect(Udt.Mode.STREAM);
        Connection ordinary = pair.client.endpoint.connect(Ticket.plaintext(pair.address));
        pair.sim.runFor(ofSeconds(1));
        Udt.connect(pair.client.endpoint, pair.address, Udt.Mode.MESSAGE);
        pair.sim.runFor(ofSeconds(1));
        assertThat(ordinary.isOpen()).isTrue();
        assertThat(pair.client.closes).extracting(CloseReason::cause).containsExactly(CloseReason.Cause.REFUSED);
    }

    @Test
    void shouldRefuseAnotherModeAndWhomTheApplicationRefuses() {
        SimPair pair = new SimPair(builder -> builder, builder -> builder, Udt.Mode.STREAM);
        Udt.connect(pair.client.endpoint, pair.address, Udt.Mode.MESSAGE);
        pair.sim.runFor(ofSeconds(1));
        pair.server.onJoin = request -> pair.sim.after(ofSeconds(7), () -> request.refuse("banned"));
        Udt.connect(pair.client.endpoint, pair.address, Udt.Mode.STREAM);
        Udt.connect(pair.client.endpoint, pair.serverHost.address(9001), Udt.Mode.STREAM);
        pair.sim.runFor(ofSeconds(11));
        assertThat(pair.client.closes)
                .extracting(CloseReason::cause)
                .containsExactly(
                        CloseReason.Cause.REFUSED, CloseReason.Cause.REFUSED, CloseReason.Cause.CONNECT_TIMED_OUT);
        assertThat(pair.server.opens).isZero();
        assertThat(pair.server.counter("joins_refused")).isEqualTo(2);
    }

    @Test
    void shouldLingerUntilEverythingIsAcknowledgedAndRepeatALostShutdown() {
        SimPair pair = new SimPair().connect(Udt.Mode.MESSAGE);
        int[] shutdowns = {0};
        pair.clientHost
                .uplink()
                .dropIf(datagram -> is(datagram, UdtHeader.SHUTDOWN) && shutdowns[0]++ == 0)
                .loss(0.05);
        pair.client.sendPatterned(50);
        pair.client.connection.close("done");
        pair.sim.runFor(ofSeconds(5));
        pair.server.assertReceivedPatterned(50);
        assertThat(pair.client.closes).containsExactly(new CloseReason(CloseReason.Cause.CLOSED, "done", false));
        assertThat(pair.server.closes).containsExactly(new CloseReason(CloseReason.Cause.CLOSED_BY_PEER, "", false));
    }

    @Test
    void shouldStayAliveWhileIdleAndNoticeADeadPeer() {
        SimPair pair = new SimPair().connect(Udt.Mode.MESSAGE);
        pair.sim.runFor(ofSeconds(60));
        assertThat(pair.clientHost.uplink().offered().datagrams()).isBetween(30L, 60L);
        pair.serverHost.crash();
        pair.client.sendPatterned(1);
        pair.sim.runFor(ofSeconds(11));
        assertThat(pair.client.closes).singleElement().asString().contains("timed out", "unconfirmed");
    }

    @Test
    void shouldDropAndCountPacketsThatMakeNoSense() {
        SimPair pair = new SimPair().connect(Udt.Mode.MESSAGE);
        pair.server.echoes = true;
        List<SimDatagram> seen = new ArrayList<>();
        pair.clientHost.uplink().tap(datagram -> seen.add(datagram.copy()));
        pair.client.sendPatterned(1);
        pair.sim.runFor(ofMillis(100));
        DirectBuffer data =
                seen.stream().filter(SimPair::isData).findFirst().orElseThrow().buffer();
        int id = UdtHeader.destination(data);
        long far = UdtHeader.sequence(data, 0) + 100_000;
        InetSocketAddress client = seen.get(0).from();
        RawSocket raw = pair.clientHost.rawSocket(5000);
        UnsafeBuffer out = new UnsafeBuffer(new byte[2000]);
        IntConsumer send = length -> raw.sendFrom(client, pair.address, Arrays.copyOf(out.byteArray(), length));

        send.accept(UdtAck.writeLight(out, id, far));
        send.accept(UdtAck.LIGHT_BYTES + 4);
        send.accept(UdtNak.append(out, UdtNak.begin(out, id), far, far + 5));
        send.accept(UdtHeader.BYTES);
        send.accept(UdtDrop.write(out, id, 1, far, far - 1));
        send.accept(UdtHeader.writeData(out, far, UdtHeader.FIRST, 1, 0, id) + 1457);
        send.accept(UdtHeader.BYTES + 1);
        raw.send(pair.address, Arrays.copyOf(out.byteArray(), UdtHeader.writeBare(out, UdtHeader.SHUTDOWN, 0, id)));
        pair.client.sendPatterned(9);
        pair.sim.runFor(ofSeconds(1));

        assertThat(pair.server.endpoint.counters())
                .containsEntry("dropped_malformed", 6L)
                .containsEntry("dropped_beyond_window", 1L)
                .containsEntry("dropped_unknown_connection", 1L)
                .containsEntry("internal_errors", 0L);
        pair.client.assertReceivedPatterned(10);
    }

    /** Plays the client by hand, with libudt's faults. */
    @Test
    void shouldKeepNoStateBeforeTheCookieAndSurviveADropRangeThatIsTooLong() {
        SimPair pair = new SimPair();
        RawSocket raw = pair.clientHost.rawSocket(5000);
        UnsafeBuffer out = new UnsafeBuffer(new byte[100]);
        IntConsumer send = length -> {
            raw.send(pair.address, Arrays.copyOf(out.byteArray(), length));
            pair.sim.runFor(ofMillis(100));
        };
        UdtHandshake handshake = new UdtHandshake();
        handshake.version = UdtHandshake.VERSION;
        handshake.socketType = UdtHandshake.MESSAGE;
        handshake.mssBytes = 1500;
        handshake.flowWindowPackets = 8192;
        handshake.socketId = 77;
        handshake.request = UdtHandshake.HELLO;
        send.accept(handshake.write(out, 0));
        assertThat(handshake.read(
                        raw.received().get(0).buffer(), raw.received().get(0).length()))
                .isTrue();
        handshake.request = UdtHandshake.CONFIRM;
        pair.clientHost.rawSocket(5001).send(pair.address, Arrays.copyOf(out.byteArray(), handshake.write(out, 0)));
        pair.sim.runFor(ofMillis(100));
        assertThat(pair.server.counter("handshake_bad_cookies")).isOne();
        assertThat(pair.server.endpoint.connectionCount()).isZero();

        pair.server.sendPatterned(1);
        send.accept(handshake.write(out, 0));
        pair.sim.runFor(ofSeconds(3));
        assertThat(raw.received()).as("until the client speaks").hasSize(2).allMatch(d -> is(d, UdtHeader.HANDSHAKE));
        handshake.read(raw.received().get(1).buffer(), UdtHandshake.BYTES);

        int solo = UdtHeader.FIRST | UdtHeader.LAST | UdtHeader.IN_ORDER;
        send.accept(UdtHeader.writeData(out, 2, solo, 3, 0, handshake.socketId) + 3);
        send.accept(UdtDrop.write(out, handshake.socketId, 1, 0, 1));
        send.accept(UdtHeader.writeData(out, 1, solo, 2, 0, handshake.socketId) + 2);
        assertThat(pair.server.messages).extracting(bytes -> bytes.length).containsExactly(2, 3);
    }
}
