package io.tickwire.internal.transfer;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.transfer.SharedFile;
import io.tickwire.transfer.Transfers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hundreds of transfers on one connection, between ends that poll once a frame. */
class ManyTransfersTest {
    private static final Protocol GAME = Protocol.of("game/1", Channel.unreliable("state"));
    private static final int TYPES = Transfers.MAX_TYPE + 1;

    private final Simulation sim = Simulation.withSeed(1);
    private final SimHost from = sim.host("10.0.0.1");
    private final SimHost to = sim.host("10.0.0.2");
    private final Endpoint sender = from.builder(GAME).open();
    private final Endpoint receiver = to.builder(GAME).plaintext().listen(7777);
    private final List<Integer> sent = new ArrayList<>();
    private final List<Integer> received = new ArrayList<>();

    @BeforeEach
    void poll() {
        from.every(ofMillis(16), () -> sender.poll((connection, message) -> {}, 10_000));
        to.every(ofMillis(16), () -> receiver.poll((connection, message) -> {}, 10_000));
    }

    @AfterEach
    void close() {
        sender.close();
        receiver.close();
        assertThat(sim.warnings()).isEmpty();
    }

    /** Every twentieth file has the large size. */
    @ParameterizedTest
    @CsvSource({
        "200, 5000, 5000, 50, 0",
        "300, 5000, 5000, 150, 0",
        "200, 5000, 5000, 50, 0.05",
        "60, 0, 900000, 20, 0.01"
    })
    void shouldSendSmallFilesInOrderNearTheLinksRate(
            int count,
            int smallBytes,
            int largeBytes,
            int delayMs,
            double loss,
            @TempDir Path sources,
            @TempDir Path store)
            throws IOException {
        to.bothWays(link -> link.delay(ofMillis(delayMs)).loss(loss).rate(20_000_000, 250_000));
        SharedFile small = Outcome.file(sources.resolve("small"), Outcome.bytes(smallBytes));
        SharedFile large = Outcome.file(sources.resolve("large"), Outcome.bytes(largeBytes));
        Transfers.of(receiver)
                .receiveFiles(
                        largeBytes, offer -> offer.saveIn(store, done -> received.add(Integer.valueOf(offer.name()))));
        Connection connection = dial();
        long bytes = 0;
        for (int index : upTo(count)) {
            SharedFile file = (index % 20 == 0 ? large : small).named(String.valueOf(index));
            bytes += file.size();
            Transfers.of(sender).sendFile(connection, file, done -> sent.add(index));
        }

        sim.runUntil(() -> sent.size() == count, ofMillis(bytes * 8 / 15_000 + 30L * delayMs));

        assertThat(sent).isEqualTo(upTo(count)).isEqualTo(received);
        assertThat(store.toFile().list()).hasSize(count);
    }

    @Test
    void shouldShowManyOffersOfPayloadsInOneFrame() {
        to.bothWays(link -> link.delay(ofMillis(50)).rate(20_000_000, 250_000));
        sendEveryType(5000);
        sim.runUntil(() -> sent.size() == TYPES, ofMillis(1500));
        assertThat(received).hasSize(TYPES);
    }

    @Test
    void shouldNotRepeatTinyPayloadsOnALongPath() {
        to.bothWays(link -> link.delay(ofMillis(150)));
        sendEveryType(100);
        sim.runUntil(() -> sent.size() == TYPES, ofSeconds(5));
        assertThat(sender.counters().get("transfer_segments_resent")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"28000", "32000", "40000"})
    void shouldLetPayloadsWaitForEachOtherOnAVerySlowConnection(int bitsPerSecond) {
        to.bothWays(link -> link.delay(ofMillis(50)).rate(bitsPerSecond, 4000));
        sendEveryType(2500);
        sim.runUntil(() -> sent.size() == TYPES, ofMinutes(10));
        assertThat(received).hasSize(TYPES);
    }

    @Test
    void shouldSpendAboutAsMuchOnEachTransferHoweverManyRun() {
        to.bothWays(link -> link.delay(ofMillis(10)).rate(100_000_000, 250_000));
        assertThat(visitsPerTransfer(4)).isLessThan(2 * visitsPerTransfer(1));
    }

    private long visitsPerTransfer(int peers) {
        TransferEngine<Connection> engine = ((EndpointTransfers) Transfers.of(sender)).engine();
        long before = engine.visitCount();
        sent.clear();
        for (int peer = 0; peer < peers; peer++) {
            sendEveryType(20_000);
        }
        sim.runUntil(() -> sent.size() == peers * TYPES, ofMinutes(1));
        return (engine.visitCount() - before) / sent.size();
    }

    private void sendEveryType(int size) {
        Connection connection = dial();
        ByteBuffer target = ByteBuffer.allocate(size);
        for (int type : upTo(TYPES)) {
            Transfers.of(receiver).receive(type, size, offer -> offer.accept(target, done -> received.add(type)));
            Transfers.of(sender).send(connection, type, ByteBuffer.allocate(size), done -> sent.add(type));
        }
    }

    private Connection dial() {
        return sender.connect(Ticket.plaintext(receiver.localAddress()));
    }

    private static List<Integer> upTo(int count) {
        return IntStream.range(0, count).boxed().toList();
    }
}
