package io.tickwire.internal.transfer;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.service.SystemChannels;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.transfer.AbortReason.Cause;
import io.tickwire.transfer.SharedFile;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.Transfers;
import io.tickwire.udt.Udt;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transfers on the engine's connections, in the simulator. */
class ConnectionTransferTest {
    private static final Channel STATE = Channel.unreliable("state");
    private static final Protocol GAME = Protocol.of("game/1", STATE);

    private final Simulation sim = Simulation.withSeed(1);
    private final SimHost serverHost = sim.host("10.0.0.1");
    private final SimHost clientHost = sim.host("10.0.0.2");
    private final Endpoint server = serverHost.builder(GAME).plaintext().listen(7777);
    private final Endpoint client = clientHost.builder(GAME).open();
    private final List<Connection> accepted = new ArrayList<>();
    private final Histogram gameDelaysNs = new Histogram(3);
    private final Outcome sent = new Outcome();
    private final Outcome received = new Outcome();
    private boolean clientPolls = true;

    @BeforeEach
    void poll() {
        clientHost.bothWays(link -> link.delay(ofMillis(25)));
        Handler handler = new Handler() {
            @Override
            public void onOpen(Connection connection) {
                accepted.add(connection);
            }

            @Override
            public void onMessage(Connection connection, Message message) {}
        };
        Handler game = (connection, message) ->
                gameDelaysNs.recordValue(sim.nowNs() - message.buffer().getLong(message.offset()));
        serverHost.afterEachStep(() -> server.poll(handler, 100));
        clientHost.afterEachStep(() -> {
            if (clientPolls) {
                client.poll(game, 100);
            }
        });
    }

    @AfterEach
    void close() {
        client.close();
        server.close();
        assertThat(sim.warnings()).isEmpty();
    }

    @Test
    void shouldRunBothWaysAtOnceFromBeforeTheConnectionOpens(@TempDir Path directory) throws IOException {
        clientHost.bothWays(link -> link.loss(0.03).rate(20_000_000, 100_000));
        SharedFile file = Outcome.file(directory.resolve("source"), Outcome.bytes(5_000_000));
        Outcome uploaded = new Outcome();
        Transfers.of(server)
                .receiveFiles(file.size(), offer -> offer.saveAs(directory.resolve("target"), transfer -> {}));
        Transfers.of(client).sendFile(dial(), file, uploaded);
        byte[] target = expect(1_000_000);
        download(awaitAccepted(), 1_000_000);
        finish(sent, received, uploaded);
        List.of(sent, received, uploaded).forEach(Outcome::assertCompleted);
        assertThat(target).isEqualTo(Outcome.bytes(1_000_000));
        assertThat(Files.mismatch(file.path(), directory.resolve("target"))).isEqualTo(-1);
    }

    @Test
    void shouldResumeAfterTheReceivingHostCrashes(@TempDir Path directory) throws IOException {
        SharedFile file = Outcome.file(directory.resolve("source"), Outcome.bytes(3_000_000));
        Path target = directory.resolve("target");
        Transfers.of(server);
        Transfers.of(client).receiveFiles(file.size(), offer -> offer.saveAs(target, transfer -> {}));
        clientHost.downlink().rate(20_000_000, 100_000);
        dial();
        Transfer first = Transfers.of(server).sendFile(awaitAccepted(), file, transfer -> {});
        sim.runUntil(() -> first.transferredBytes() > 1_000_000, ofSeconds(10));

        accepted.clear();
        try (Endpoint restarted = clientHost.crash().builder(GAME).open()) {
            clientHost.afterEachStep(() -> restarted.poll((connection, message) -> {}, 100));
            Transfers.of(restarted).receiveFiles(file.size(), offer -> offer.saveAs(target, received));
            restarted.connect(Ticket.plaintext(serverHost.address(7777)));
            Transfer second = Transfers.of(server).sendFile(awaitAccepted(), file, sent);
            finish(sent, received);
            sent.assertCompleted();
            assertThat(second.skippedBytes()).isGreaterThan(700_000);
        }
        assertThat(Files.mismatch(file.path(), target)).isEqualTo(-1);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNSUPPORTED", "CANCELLED"})
    void shouldWarnOfAFailureThatTheListenerIgnores(Cause cause) {
        Simulation own = Simulation.withSeed(2);
        SimHost host = own.host("10.0.0.1");
        try (Endpoint listening = host.builder(GAME).plaintext().listen(7777);
                Endpoint dialing = host.builder(GAME).open()) {
            if (cause == Cause.CANCELLED) {
                Transfers.of(listening)
                        .receive(
                                0,
                                1,
                                offer -> offer.accept(ByteBuffer.allocate(1), transfer -> {})
                                        .abort(""));
            }
            host.afterEachStep(() -> List.of(listening, dialing).forEach(end -> end.poll((c, m) -> {}, 100)));
            Connection connection = dialing.connect(Ticket.plaintext(host.address(7777)));
            Transfers.of(dialing).send(connection, 0, Outcome.payload(1), transfer -> {});
            own.runFor(ofSeconds(1));
            assertThat(own.warnings()).singleElement().asString().contains("no onAborted", cause.name());
        }
    }

    @ParameterizedTest
    @CsvSource({"75000000, REFUSED", "77000000, TOO_LARGE"})
    void shouldTakeAPayloadOfTheDocumentedSizeFromTheStart(int size, Cause cause) {
        Transfers.of(server).receive(0, size, offer -> offer.refuse(""));
        Transfers.of(client).send(dial(), 0, ByteBuffer.allocate(size), sent);
        finish(sent);
        sent.assertAborted(cause);
    }

    @ParameterizedTest
    @CsvSource({"100, 0", "5000, 150"})
    void shouldWaitForAnApplicationThatIsSlowToAnswer(int pauseMs, int maxResends) {
        byte[] target = expect(500_000);
        Connection connection = join();
        clientPolls = false;
        download(connection, 500_000);
        sim.runFor(ofMillis(pauseMs));
        clientPolls = true;
        finish(sent, received);
        assertThat(target).isEqualTo(Outcome.bytes(500_000));
        assertThat(server.counters().get("transfer_segments_resent")).isLessThanOrEqualTo(maxResends + 1);
    }

    @Test
    void shouldShowAnOfferOnlyAfterItsConnectionHasOpened() {
        List<String> events = new ArrayList<>();
        Transfers.of(client).receive(0, 1, offer -> events.add("offer"));
        clientPolls = false;
        download(join(), 1);
        sim.runFor(ofMillis(100));
        client.poll(
                new Handler() {
                    @Override
                    public void onOpen(Connection connection) {
                        events.add("open");
                    }

                    @Override
                    public void onMessage(Connection connection, Message message) {}
                },
                100);
        assertThat(events).containsExactly("open", "offer");
    }

    @Test
    void shouldAbortWhenThePeerAllowsOnlyTinyMessages() {
        try (Endpoint tiny =
                clientHost.builder(GAME).set(Limits.MAX_MESSAGE_BYTES, 20).open()) {
            Transfers.of(tiny);
            Connection connection = tiny.connect(Ticket.plaintext(server.localAddress()));
            download(awaitAccepted(), 1000);
            sim.runUntil(connection::isOpen, ofSeconds(1));
            connection.send(SystemChannels.BULK, Script.segment(0, 1, 0, 1));
            sim.runFor(ofSeconds(1));
            assertThat(sent.assertAborted(Cause.UNSUPPORTED).text()).startsWith("maxMessageBytes=20");
        }
    }

    @Test
    void shouldRefuseAUdtConnectionAtOnce() {
        Connection connection = Udt.connect(client, server.localAddress(), Udt.Mode.MESSAGE);
        assertThatThrownBy(() -> Transfers.of(client).send(connection, 0, Outcome.payload(1), sent))
                .hasMessageContaining("native connection");
    }

    @Test
    void shouldKeepAShortFastPathBusy() {
        clientHost.bothWays(link -> link.delay(Duration.ofNanos(20_000)).rate(4_000_000_000L, 1 << 20));
        int size = 20_000_000;
        expect(size);
        Connection connection = join();
        long startNs = sim.nowNs();
        Transfers.of(server).send(connection, 0, ByteBuffer.allocate(size), sent);
        finish(received);
        assertThat(size * 8.0 / (sim.nowNs() - startNs)).as("Gbit/s").isGreaterThan(2.5);
    }

    @Test
    void shouldAbortAtOnceWhenThePeerHasNoTransfers() {
        download(join(), 500_000);
        sim.runFor(ofMillis(100));
        assertThat(sent.assertAborted(Cause.UNSUPPORTED).text()).contains("not set up");
    }

    @Test
    void shouldAbortWhenTheConnectionNeverOpensOrIsOver() {
        clientHost.uplink().cut();
        Connection connection = dial();
        Transfers.of(client).send(connection, 0, Outcome.payload(1), sent);
        finish(sent);
        sent.assertAborted(Cause.DISCONNECTED);
        Outcome later = new Outcome();
        Transfers.of(client).send(connection, 0, Outcome.payload(1), later);
        sim.runFor(ofMillis(1));
        later.assertAborted(Cause.DISCONNECTED);
        assertThatThrownBy(() -> download(connection, 1)).hasMessageContaining("another endpoint");
    }

    @ParameterizedTest
    @ValueSource(strings = {"link", "connection", "endpoint"})
    void shouldEndOnceAtEachEndWhenSomethingDies(String what) {
        clientHost.downlink().rate(10_000_000, 100_000);
        expect(5_000_000);
        Connection connection = join();
        Transfer transfer = download(connection, 5_000_000);
        sim.runUntil(() -> transfer.transferredBytes() > 500_000, ofSeconds(5));
        switch (what) {
            case "link" -> clientHost.bothWays(link -> link.cut());
            case "connection" -> connection.close("bye");
            default -> {
                server.close();
                server.poll((from, message) -> {}, 100);
            }
        }
        finish(sent, received);
        sim.runFor(ofSeconds(40));
        sent.assertAborted(Cause.DISCONNECTED);
        received.assertAborted(Cause.DISCONNECTED);
    }

    @Test
    void shouldForgetAConnectionWhoseOnlyTransferSentNothing() {
        Connection connection = join();
        download(connection, 100).abort("");
        finish(sent);
        connection.close("");
        sim.runFor(ofSeconds(5));
        assertThat(server.counters().get("transfer_segments_sent")).isZero();
        assertThat(((EndpointTransfers) Transfers.of(server)).engine().peerCount())
                .isZero();
    }

    @Test
    void shouldCompleteAtTheSenderWhenTheReceiverLeavesAsSoonAsItHasThePayload() {
        Transfers.of(client)
                .receive(
                        0,
                        100,
                        offer -> offer.accept(
                                ByteBuffer.allocate(100),
                                transfer -> offer.peer().close("thanks")));
        Connection connection = join();
        sim.runFor(ofSeconds(1));
        download(connection, 100);
        clientHost.uplink().dropNext(1);
        finish(sent);
        sent.assertCompleted();
    }

    @Test
    void shouldPutAtMostOneDatagramOfSegmentsAheadOfAGameMessage() {
        clientHost.downlink().rate(2_000_000, 250_000);
        expect(2_000_000);
        Connection connection = join();
        download(connection, 2_000_000);
        UnsafeBuffer state = new UnsafeBuffer(new byte[100]);
        long[] sentAtNs = {0};
        Histogram datagramsAhead = new Histogram(3);
        int[] ahead = {-1};
        serverHost.uplink().tap(datagram -> {
            if (ahead[0] >= 0
                    && HexFormat.of()
                            .formatHex(datagram.toBytes())
                            .contains("%016x".formatted(Long.reverseBytes(sentAtNs[0])))) {
                datagramsAhead.recordValue(ahead[0]);
                ahead[0] = -1;
            } else if (ahead[0] >= 0) {
                ahead[0]++;
            }
        });
        serverHost.every(ofMillis(16), () -> {
            assertThat(ahead[0]).as("the message before has left").isNegative();
            ahead[0] = 0;
            sentAtNs[0] = sim.nowNs();
            state.putLong(0, sentAtNs[0], ByteOrder.LITTLE_ENDIAN);
            assertThat(connection.send(STATE, state, 0, 100)).isEqualTo(SendResult.QUEUED);
        });
        finish(sent);
        sent.assertCompleted();
        assertThat(datagramsAhead.getTotalCount()).isGreaterThan(400);
        assertThat(datagramsAhead.getMaxValue()).isLessThanOrEqualTo(1);
        assertThat(gameDelaysNs.getValueAtPercentile(99)).isLessThan(MILLISECONDS.toNanos(25 + 50));
        assertThat(server.counters().get("transfer_segments_resent"))
                .as("resends on a slow link")
                .isLessThan(3);
    }

    @ParameterizedTest
    @CsvSource({"0.01, 50000000, 88", "0.05, 20000000, 70"})
    void shouldFillALossyLink(double loss, int size, int megabitsPerSecond) {
        clientHost.bothWays(link -> link.loss(loss).rate(100_000_000, 625_000));

        expect(size);
        Connection connection = join();
        long startNs = sim.nowNs();
        Transfers.of(server).send(connection, 0, ByteBuffer.allocate(size), sent);
        finish(received);

        assertThat(size * 8e3 / (sim.nowNs() - startNs)).isGreaterThan(megabitsPerSecond);
    }

    @Test
    void shouldServeOthersWhileAPeerStartsTenThousandHugeTransfersAndFinishesNone(@TempDir Path directory) {
        int segmentBytes = 1000;
        int hugeBytes = SegmentFlyweight.MAX_SEGMENTS * segmentBytes;
        List<Transfer> started = new ArrayList<>();
        Transfers<Connection> transfers = Transfers.of(server);
        transfers.receive(1, hugeBytes, offer -> started.add(offer.accept(directory.resolve("huge"), new Outcome())));
        transfers.receiveFiles(hugeBytes, offer -> started.add(offer.saveIn(directory, new Outcome())));
        transfers.receive(0, 500_000, offer -> offer.accept(directory.resolve("honest"), received));
        Endpoint mock = sim.host("10.0.0.3").builder(GAME).open();
        Transfers.of(mock);
        Connection flood = mock.connect(Ticket.plaintext(server.localAddress()));
        sim.runUntil(flood::isOpen, ofSeconds(1));
        Transfers.of(client).send(dial(), 0, Outcome.payload(500_000), sent);
        for (int id = 0; id < 10_000; id++) {
            byte[] packet = id % 50 == 0
                    ? Script.manifest(id, hugeBytes, "file" + id)
                    : Script.segment(1 + id % 239, id, id % 7, segmentBytes, hugeBytes);
            sim.runUntil(() -> flood.stats().queuedBytes() < 50_000, ofSeconds(5));
            assertThat(flood.send(SystemChannels.BULK, packet)).isEqualTo(SendResult.QUEUED);
            assertThat(started.stream().filter(transfer -> !transfer.isDone()).count())
                    .isLessThanOrEqualTo(2);
        }
        finish(sent);
        sent.assertCompleted();
        assertThat(directory.resolve("honest")).hasBinaryContent(Outcome.bytes(500_000));
        sim.runFor(ofSeconds(35));
        assertThat(server.counters().get("transfers_aborted")).isGreaterThan(9000);
        assertThat(started).isNotEmpty().allMatch(Transfer::isDone);
        assertThat(directory.toFile().list()).containsExactly("honest");
        mock.close();
    }

    /**
     * The offer is on its way for 25 ms, so the drain begins before it leaves, while it travels and after it has come.
     */
    @ParameterizedTest
    @CsvSource({"0, false", "10, false", "24, false", "26, true", "60, true"})
    void shouldEitherWaitForAnOfferInADrainOrNotShowIt(int drainAtMs, boolean waitedFor) {
        List<Transfer> shown = new ArrayList<>();
        Transfers.of(server)
                .receive(0, 200_000, offer -> shown.add(offer.accept(ByteBuffer.allocate(200_000), received)));
        Connection connection = dial();
        sim.runFor(ofSeconds(1));

        Transfers.of(client).send(connection, 0, Outcome.payload(200_000), sent);
        sim.runFor(ofMillis(drainAtMs));
        server.drain("restart", ofSeconds(30));
        finish(sent);
        sim.runUntil(() -> server.connectionCount() == 0, ofSeconds(5));

        assertThat(shown).hasSize(waitedFor ? 1 : 0);
        if (waitedFor) {
            List.of(sent, received).forEach(Outcome::assertCompleted);
        }
    }

    private Connection dial() {
        return client.connect(Ticket.plaintext(server.localAddress()));
    }

    private Connection awaitAccepted() {
        sim.runUntil(() -> !accepted.isEmpty(), ofSeconds(5));
        return accepted.get(0);
    }

    /** Returns the server's end of a new connection. */
    private Connection join() {
        Connection connection = dial();
        sim.runUntil(connection::isOpen, ofSeconds(5));
        return awaitAccepted();
    }

    private byte[] expect(int size) {
        byte[] target = new byte[size];
        Transfers.of(client).receive(0, size, offer -> offer.accept(ByteBuffer.wrap(target), received));
        return target;
    }

    private Transfer download(Connection connection, int size) {
        return Transfers.of(server).send(connection, 0, Outcome.payload(size), sent);
    }

    private void finish(Outcome... outcomes) {
        for (Outcome outcome : outcomes) {
            sim.runUntil(outcome::ended, ofSeconds(60));
        }
    }
}
