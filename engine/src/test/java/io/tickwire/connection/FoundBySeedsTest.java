package io.tickwire.connection;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Connection;
import io.tickwire.Limits;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.sim.SimHost;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.Transfers;
import io.tickwire.udt.Udt;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults that random worlds brought out, each cut down to its cause. */
class FoundBySeedsTest {
    @Test
    void aDialMayBeginWhileItsEndpointCloses() {
        Pair pair = Pair.connect();
        SimHost host = pair.sim.host("10.0.3.1");
        Side hasty = new Side(pair.sim, host, host.builder(Pair.PROTOCOL).open());

        hasty.endpoint.connect(Ticket.plaintext(pair.server.endpoint.localAddress()));
        hasty.endpoint.close();
        hasty.endpoint.poll(hasty, 10);

        assertThat(hasty.closes).hasSize(1);
        assertThat(hasty.counter("internal_errors")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"250000, 2", "500000, 6", "500000, 50", "1000000, 2", "2000000, 1"})
    void aSlowLinkIsNotTakenForAQueue(int bitsPerSecond, int rttMs) {
        Pair pair = Pair.withSeed(1).rtt(ofMillis(rttMs)).connect();
        pair.up.rate(bitsPerSecond, 40_000).loss(0.15);
        pair.client.flood(Pair.ORDERED, Integer.MAX_VALUE, 1100);
        pair.sim.runFor(ofSeconds(4));
        pair.up.loss(0);
        pair.sim.runFor(ofSeconds(10));

        double share = pair.goodputMbps(ofSeconds(10)) * 1e6 / bitsPerSecond;
        Figures.print("%d bit/s at %d ms: %.2f of the link", bitsPerSecond, rttMs, share);
        assertThat(share).isGreaterThan(0.7);
        assertThat(pair.client.stats().rttNs()).as("with no long queue").isLessThan(200_000_000);
    }

    @Test
    void anEmptyPoolDoesNotSpinTheAgent() {
        Pair pair = Pair.withSeed(1)
                .client(builder -> builder.set(Limits.MEMORY_BYTES, 1L << 18).set(Limits.MAX_MESSAGE_BYTES, 1000))
                .connect();
        Udt.listen(pair.server.endpoint);
        Connection connection =
                Udt.connect(pair.client.endpoint, pair.server.endpoint.localAddress(), Udt.Mode.MESSAGE);
        pair.sim.runUntil(connection::isOpen, ofSeconds(1));
        long[] steps = {0};
        pair.client.host.afterEachStep(() -> steps[0]++);
        pair.up.outage(ofMillis(200));

        // On this wire each takes a block.
        long queued = IntStream.range(0, 1000)
                .filter(i ->
                        connection.send(connection.protocol().channels().get(0), new byte[] {1}) == SendResult.QUEUED)
                .count();
        assertThat(queued).isBetween(20L, 999L);
        pair.sim.runFor(ofMillis(200));

        assertThat(steps[0]).isLessThan(2000);
        pair.runUntilServerHas((int) queued, ofSeconds(30));
    }

    @Test
    void aDrainDoesNotSpinOnATransferThatWaitsForRoom() {
        Pair pair = Pair.withSeed(1)
                .server(builder -> builder.set(Limits.MEMORY_BYTES, 1L << 18).set(Limits.MAX_MESSAGE_BYTES, 1000))
                .connect();
        pair.down.rate(4_000_000, 30_000);
        int bytes = 500_000;
        Transfers.of(pair.client.endpoint)
                .receive(0, bytes, offer -> offer.accept(ByteBuffer.allocate(bytes), transfer -> {}));
        Transfer download = Transfers.of(pair.server.endpoint)
                .send(pair.server.connection, 0, ByteBuffer.allocate(bytes), transfer -> {});
        long[] steps = {0};
        pair.server.host.afterEachStep(() -> steps[0]++);

        pair.server.endpoint.drain("maintenance", ofSeconds(10));
        pair.sim.runUntil(download::isDone, ofSeconds(5));

        assertThat(download.abortReason()).isNull();
        assertThat(pair.server.counter("sends_back_pressured")).isPositive();
        assertThat(steps[0]).isLessThan(10_000);
    }

    @Test
    void aSimulatedWorkerWakesWithoutAStepOfTheAgent() {
        Pair pair = Pair.withSeed(1)
                .server(builder -> builder.threading(Threading.CALLER))
                .hosts(host -> host.every(ofMillis(1), () -> {}))
                .connect();
        int[] offers = {0};
        Transfers.of(pair.server.endpoint).receive(0, 100, offer -> offers[0]++);
        Transfers<Connection> sender = Transfers.of(pair.client.endpoint);
        pair.sim.runFor(ofMillis(10));

        sender.send(pair.client.connection, 0, ByteBuffer.allocate(100), transfer -> {});
        pair.sim.runFor(Pair.RTT);

        assertThat(offers[0]).isOne();
    }

    @Test
    void closingFreesTransferPacketsThatWereNotRead() {
        Pair pair = Pair.connect();
        Transfers.of(pair.server.endpoint);
        Transfers.of(pair.client.endpoint).send(pair.client.connection, 0, ByteBuffer.allocate(100), transfer -> {});
        pair.sim.runUntil(() -> pair.server.endpoint.memoryInUseBytes() > 0, ofSeconds(1));

        pair.server.endpoint.close();

        assertThat(pair.server.endpoint.memoryInUseBytes()).isZero();
    }
}
