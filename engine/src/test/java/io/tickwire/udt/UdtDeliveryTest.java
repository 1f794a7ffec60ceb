package io.tickwire.udt;

import static io.tickwire.udt.SimPair.is;
import static io.tickwire.udt.SimPair.isData;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Channel;
import io.tickwire.Limits;
import io.tickwire.SendResult;
import io.tickwire.codec.udt.UdtAck;
import io.tickwire.codec.udt.UdtDrop;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.transfer.Transfers;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class UdtDeliveryTest {
    private static SimPair startingAt(long sequence) {
        return new SimPair(builder -> builder, builder -> builder.set(SessionContext.FIRST_SEQUENCE, sequence));
    }

    private static void send(Peer peer, Channel channel, int length, long tag, Duration timeToLive) {
        assertThat(peer.connection.send(channel, new UnsafeBuffer(new byte[length]), 0, length, tag, timeToLive))
                .isEqualTo(SendResult.QUEUED);
    }

    private static List<Integer> lengths(Peer peer) {
        return peer.messages.stream().map(bytes -> bytes.length).toList();
    }

    @ParameterizedTest
    @EnumSource(Udt.Mode.class)
    void shouldDeliverBothWaysAcrossTheWrapThroughABadLink(Udt.Mode mode) {
        SimPair pair = startingAt(UdtHeader.MAX_SEQUENCE - 100);
        pair.clientHost.bothWays(link -> link.loss(0.05).duplicate(0.05).reorder(0.05, ofMillis(3)));
        pair.connect(mode);
        pair.client.sendPatterned(500);
        pair.server.sendPatterned(500);
        pair.sim.runUntil(
                () -> pair.client.receivedBytes + pair.server.receivedBytes == 2 * Peer.bytesOf(500), ofSeconds(120));
        pair.client.assertReceivedPatterned(500);
        pair.server.assertReceivedPatterned(500);
        pair.sim.runFor(ofSeconds(2));
        assertThat(pair.client.endpoint.memoryInUseBytes() + pair.server.endpoint.memoryInUseBytes())
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({"UDT, 0, 0.6", "LOW_DELAY, 0, 0.7", "LOW_DELAY, 0.01, 0.5"})
    void shouldFillAndMeasureALink(Udt.Congestion congestion, double loss, double share) {
        SimPair pair = new SimPair(builder -> builder, builder -> builder.set(Udt.CONGESTION, congestion));
        pair.clientHost.uplink().rate(20_000_000, 100_000).loss(loss);
        pair.connect(Udt.Mode.STREAM);
        byte[] bytes = new byte[10 * 1456];
        pair.clientHost.every(ofMillis(2), () -> pair.client.connection.send(Udt.STREAM, bytes));
        pair.sim.runFor(ofSeconds(5));
        assertThat(pair.server.receivedBytes / (5 * 2.5e6)).isBetween(share, 1.0);
        assertThat(pair.client.connection.stats().bandwidthBytesPerSecond()).isBetween(2_000_000L, 3_000_000L);
        assertThat(pair.client.connection.stats().rttNs()).isBetween(20_000_000L, 70_000_000L);
    }

    @Test
    void shouldNotTakeTheSpeedOfABatchedReadForTheLinks() {
        SimPair pair = new SimPair().connect(Udt.Mode.STREAM);
        pair.serverHost.cyclePeriod(ofMillis(16));
        pair.clientHost.uplink().rate(20_000_000, 100_000);
        byte[] bytes = new byte[10 * 1456];
        pair.clientHost.every(ofMillis(2), () -> pair.client.connection.send(Udt.STREAM, bytes));
        pair.sim.runFor(ofSeconds(5));
        assertThat(pair.server.receivedBytes / (5 * 2.5e6)).isGreaterThan(0.4);
        assertThat(pair.client.connection.stats().bandwidthBytesPerSecond()).isBetween(2_000_000L, 5_500_000L);
    }

    @Test
    void shouldPassAGapOnlyWithoutTheInOrderFlag() {
        SimPair pair = new SimPair().connect(Udt.Mode.MESSAGE);
        pair.clientHost.uplink().dropNext(1);
        send(pair.client, Udt.ORDERED, 1, 1, null);
        pair.sim.runFor(ofMillis(1));
        send(pair.client, Udt.ORDERED, 5000, 2, null);
        send(pair.client, Udt.UNORDERED, 6000, 3, null);
        pair.sim.runFor(ofMillis(200));
        assertThat(lengths(pair.server)).containsExactly(6000, 1, 5000);
        assertThat(pair.server.channels).containsExactly(Udt.UNORDERED, Udt.ORDERED, Udt.ORDERED);
        assertThat(pair.client.receipts).containsExactlyInAnyOrder("1 DELIVERED", "2 DELIVERED", "3 DELIVERED");
    }

    @Test
    void shouldDropExactlyTheExpiredMessageAndRepeatTheRequest() {
        SimPair pair = startingAt(1000).connect(Udt.Mode.MESSAGE);
        List<String> drops = new ArrayList<>();
        pair.clientHost.uplink().dropIf(datagram -> {
            if (is(datagram, UdtHeader.DROP)) {
                drops.add(UdtDrop.first(datagram.buffer(), 0) + ".." + UdtDrop.last(datagram.buffer(), 0));
                return drops.size() <= 2;
            }
            long sequence = UdtHeader.sequence(datagram.buffer(), 0);
            return isData(datagram) && (sequence == 1001 || sequence == 1002);
        });
        send(pair.client, Udt.ORDERED, 4000, 1, ofMillis(100));
        send(pair.client, Udt.ORDERED, 10, 2, null);
        pair.sim.runFor(ofMillis(500));
        assertThat(drops).containsOnly("1000..1002", "1002..1002").hasSizeGreaterThan(2);
        assertThat(lengths(pair.server)).containsExactly(10);
        assertThat(pair.client.receipts).containsExactly("1 EXPIRED", "2 DELIVERED");
        assertThat(pair.server.endpoint.memoryInUseBytes()).isZero();
    }

    @Test
    void shouldGiveUpAMessageThatExpiresHalfSent() {
        SimPair pair = new SimPair().connect(Udt.Mode.MESSAGE);
        send(pair.client, Udt.ORDERED, 200_000, 1, ofMillis(5));
        send(pair.client, Udt.ORDERED, 10, 2, null);
        pair.sim.runFor(ofMillis(500));
        assertThat(lengths(pair.server)).containsExactly(10);
        assertThat(pair.client.receipts).containsExactly("1 EXPIRED", "2 DELIVERED");
    }

    @Test
    void shouldResendRatherThanDropTheHighestSequence() {
        SimPair pair = startingAt(UdtHeader.MAX_SEQUENCE - 1).connect(Udt.Mode.MESSAGE);
        pair.clientHost.uplink().outage(ofMillis(300));
        send(pair.client, Udt.ORDERED, 4000, 1, ofMillis(50));
        pair.sim.runFor(ofSeconds(2));
        assertThat(lengths(pair.server)).containsExactly(4000);
        assertThat(pair.client.counter("drop_requests_sent")).isZero();
    }

    @Test
    void shouldRepairLostNaksAndResendsWhileThePeerKeepsTalking() {
        SimPair pair = startingAt(1000).connect(Udt.Mode.MESSAGE);
        pair.serverHost.every(ofMillis(16), () -> pair.server.connection.send(Udt.ORDERED, new byte[1]));
        int[] losses = {2, 1};
        pair.clientHost.uplink().dropIf(d -> isData(d) && UdtHeader.sequence(d.buffer(), 0) == 1004 && losses[0]-- > 0);
        pair.clientHost.downlink().dropIf(d -> is(d, UdtHeader.NAK) && losses[1]-- > 0);
        pair.client.sendPatterned(5);
        pair.sim.runFor(ofMillis(150));
        pair.server.assertReceivedPatterned(5);
        assertThat(pair.server.counter("naks_sent")).isGreaterThan(1);
    }

    @Test
    void shouldHoldASenderToTheFlowWindowForAsLongAsTheReaderPauses() {
        SimPair pair = new SimPair(
                builder -> builder.set(Udt.FLOW_WINDOW_PACKETS, 64).set(Udt.MSS_BYTES, 600), builder -> builder);
        pair.connect(Udt.Mode.MESSAGE);
        assertThat(pair.client.connection.maxUnfragmentedBytes()).isEqualTo(556);
        assertThat(pair.client.connection.maxMessageBytes()).isEqualTo(32 * 556);
        pair.server.polling = false;
        pair.client.sendPatterned(300);
        pair.sim.runFor(ofSeconds(60));
        assertThat(pair.server.endpoint.memoryInUseBytes()).isBetween(60 * 1472L, 64 * 1536L);
        pair.server.polling = true;
        pair.sim.runUntil(() -> pair.server.messages.size() == 300, ofSeconds(10));
        pair.server.assertReceivedPatterned(300);
    }

    /** libudt acknowledges each sequence once, so it neither repeats that it is full nor says when it has room. */
    @Test
    void shouldOutwaitAPausedReaderThatSaysOnlyOnceThatItIsFull() {
        SimPair pair = new SimPair(builder -> builder.set(Udt.FLOW_WINDOW_PACKETS, 64), builder -> builder);
        pair.connect(Udt.Mode.MESSAGE);
        Set<Long> acknowledged = new HashSet<>();
        pair.serverHost.uplink().dropIf(d -> is(d, UdtHeader.ACK) && !acknowledged.add(UdtAck.sequence(d.buffer(), 0)));
        pair.serverHost.every(ofSeconds(1), () -> pair.server.sendPatterned(1));
        pair.server.polling = false;
        pair.client.sendPatterned(100);
        pair.sim.runFor(ofSeconds(60));
        assertThat(pair.client.closes).isEmpty();
        pair.server.polling = true;
        pair.sim.runUntil(() -> pair.server.messages.size() == 100, ofSeconds(10));
        pair.server.assertReceivedPatterned(100);
    }

    @Test
    void shouldEndTheConnectionRatherThanLoseAMessageThatIsTooLarge() {
        SimPair pair = new SimPair(builder -> builder.set(Limits.MAX_MESSAGE_BYTES, 2000), builder -> builder);
        pair.connect(Udt.Mode.MESSAGE);
        send(pair.client, Udt.ORDERED, 2001, 1, null);
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.server.closes).singleElement().asString().contains("above 2000 bytes");
        assertThat(pair.client.receipts).containsExactly("1 NOT_CONFIRMED");
    }

    @Test
    void shouldRefuseWhatTheWireCannotCarry() {
        Peer client = new SimPair().connect(Udt.Mode.STREAM).client;
        assertThatThrownBy(() -> send(client, Udt.STREAM, 0, 1, null)).hasMessageContaining("length=0 must be from 1");
        assertThatThrownBy(() -> send(client, Udt.STREAM, 1, 1, ofSeconds(1))).hasMessageContaining("time to live");
        assertThatThrownBy(() -> send(client, Peer.NATIVE.channels().get(0), 1, 1, null))
                .hasMessageContaining("udt4/stream");
        assertThatThrownBy(() ->
                        Transfers.of(client.endpoint).send(client.connection, 1, ByteBuffer.allocate(1), done -> {}))
                .hasMessageContaining("native connection");
        assertThatThrownBy(() -> Udt.listen(client.endpoint)).hasMessageContaining("does not listen");
        assertThatThrownBy(() -> new SimPair(builder -> builder.set(Udt.MSS_BYTES, 9000), builder -> builder))
                .hasMessageContaining("datagramBytes of at least 8972");
    }
}
