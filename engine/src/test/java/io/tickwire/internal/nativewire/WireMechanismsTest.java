package io.tickwire.internal.nativewire;

import static io.tickwire.internal.nativewire.Parts.MS;
import static io.tickwire.internal.nativewire.Parts.NOW;
import static io.tickwire.internal.nativewire.Parts.RELIABLE;
import static io.tickwire.internal.nativewire.Parts.UNRELIABLE;
import static io.tickwire.internal.nativewire.Parts.datagram;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Connection;
import io.tickwire.Receipt;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.codec.session.AckFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.DatagramSizes;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.nativewire.datagram.SentDatagrams;
import io.tickwire.internal.path.Pacer;
import io.tickwire.internal.reliability.ReceiveWindow;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each mechanism of the native wire, alone. */
class WireMechanismsTest {
    private static final int FIRST_FRAME = SessionHeader.BYTES;

    private final Parts parts = new Parts();
    private final SentDatagrams sent = new SentDatagrams(0);

    @Test
    void dataWriterResendsOnlyForTheLossOfTheLastCopy() {
        DataWriter data = parts.dataWriter();
        parts.queue(RELIABLE, 100, Connection.NO_RECEIPT);
        parts.queue(UNRELIABLE, 100, 7);
        assertThat(parts.write(data, sent, NOW)).containsExactly(Frames.BLOCK, Frames.UNRELIABLE);
        sent.add(NOW, 300, parts.out.sentFlags);

        data.onLost(sent.token(0), 0);
        assertThat(parts.write(data, sent, NOW)).containsExactly(Frames.BLOCK);
        data.onLost(sent.token(0), 0);
        assertThat(parts.write(data, sent, NOW)).isEmpty();

        data.onSettled(sent.token(1), false);
        assertThat(parts.posted)
                .singleElement()
                .matches(block -> block.tag(0) == 7 && block.receipt == Receipt.NOT_CONFIRMED);
    }

    @Test
    void dataReaderOrdersBlocksAndRefusesThoseBeyondItsWindow() {
        DataReader reader = parts.dataReader();
        Function<String, DataReader.Outcome> read =
                frame -> reader.onBlock(datagram(frame, NOW), FIRST_FRAME, true, parts.path.rtt, NOW);
        assertThat(read.apply("23 00 0001 0001 000001 bb")).isEqualTo(DataReader.Outcome.TAKEN);
        assertThat(parts.posted).isEmpty();
        read.apply("23 00 0001 0000 000000 aa");
        assertThat(parts.posted).extracting(block -> block.bytes.getByte(0)).containsExactly((byte) 0xAA, (byte) 0xBB);
        assertThat(read.apply("23 00 0001 0002 000040 cc")).isEqualTo(DataReader.Outcome.NO_ROOM);
        assertThat(read.apply("23 09 0001 0002 000002 cc")).isEqualTo(DataReader.Outcome.REFUSED);
    }

    @Test
    void feedbackWaitsForARideUnlessThereIsAGap() {
        Feedback feedback =
                new Feedback(new ReceiveWindow(0, 32), new AckRides(false), parts.stats, parts.clock, false, 0);
        feedback.onDatagram(parts.path, datagram("01", NOW), 0, true, false, NOW);
        assertThat(feedback.dueNs(NOW)).isEqualTo(NOW + 25 * MS);
        assertThat(parts.write(feedback, sent, NOW)).isEmpty();

        feedback.onDatagram(parts.path, datagram("01", NOW), 2, true, false, NOW);
        assertThat(parts.write(feedback, sent, NOW)).startsWith(Frames.ACK);
        assertThat(IntStream.range(0, 3)
                        .mapToObj(distance -> AckFrame.hasArrived(parts.out.buffer, FIRST_FRAME, distance)))
                .containsExactly(true, false, true);
    }

    @Test
    void lossRecoveryTellsEachFrameItsFateOnceTheAllowanceHasPassed() {
        List<String> fates = new ArrayList<>();
        FrameSource source = new FrameSource() {
            @Override
            public void write(DatagramBuilder out, long nowNs) {}

            @Override
            public void onLost(long token, long counter) {
                fates.add(token + " lost");
            }

            @Override
            public void onSettled(long token, boolean arrived) {
                fates.add(token + " " + arrived);
            }
        };
        LossRecovery recovery = new LossRecovery(new FrameSource[] {source}, parts.window, parts.stats, 0);
        for (int token = 10; token < 13; token++) {
            recovery.sent.addToken(0, token);
            recovery.onSent(parts.path, 100, SentDatagrams.ELICITING, true, NOW);
        }
        recovery.onAck(
                parts.path, datagram("10 000000 000002 0000 00000002", NOW + 50 * MS), FIRST_FRAME, NOW + 50 * MS);
        assertThat(fates).containsExactly("10 true");
        assertThat(recovery.bytesInFlight()).isEqualTo(100);

        recovery.decide(parts.path, recovery.lossDueNs());
        assertThat(fates).containsExactly("10 true", "11 lost", "11 false", "12 true");
        assertThat(recovery.bytesInFlight()).isZero();
        assertThat(parts.stats.datagramsLost()).isOne();
    }

    @Test
    void frameReaderPassesOnEachFrameAndCountsThoseThatMakeNoSense() {
        DataReader data = parts.dataReader();
        CloseHandshake close = new CloseHandshake(new Capabilities(Capabilities.FINAL_FRAME));
        FrameReader reader = new FrameReader(
                data,
                new Feedback(data.window, new AckRides(false), parts.stats, parts.clock, false, 0),
                new LossRecovery(new FrameSource[0], parts.window, parts.stats, 0),
                parts.window,
                parts.outgoing,
                new PathValidator(new SplittableRandom(1)),
                close,
                new UnreadReports(false),
                null,
                parts.stats.counters,
                1200,
                () -> null);
        Datagram datagram = datagram("05 00 000064  02 000009  33 01 0001 aa  08 00 03 627965", NOW);
        reader.read(parts.path, datagram, datagram.length(), 0, NOW);
        assertThat(parts.outgoing.creditLimit(RELIABLE)).isEqualTo(100);
        assertThat(parts.posted).hasSize(1);
        assertThat(close.peerReason()).isEqualTo("bye");
        assertThat(parts.counters.snapshot(Count::isOnEndpoints)).containsEntry("dropped_invalid_frame", 1L);
    }

    @Test
    void datagramWriterTakesANewKindOfFrameAndBacksOffWhenTheHostRefuses() {
        List<List<Integer>> datagrams = new ArrayList<>();
        DataWriter data = parts.dataWriter();
        Pings pings = new Pings(Time.SECOND_NS, NOW);
        FrameSource rider = new FrameSource() {
            @Override
            public void write(DatagramBuilder out, long nowNs) {}

            @Override
            public void fill(DatagramBuilder out, long nowNs) {
                out.add(AckFrame.writeLight(out.buffer, out.position, 0));
            }
        };
        FrameSource[] sources = {rider, data, pings};
        DatagramWriter.Output output = new DatagramWriter.Output() {
            @Override
            public boolean send(Route to, int headerFlags, int framesEnd, long counter) {
                datagrams.add(Parts.types(parts.out.buffer, framesEnd));
                return counter == 0;
            }

            @Override
            public boolean mustBulkYield() {
                return false;
            }
        };
        LossRecovery recovery = new LossRecovery(sources, parts.window, parts.stats, 0);
        DatagramWriter writer = new DatagramWriter(
                parts.out, sources, data, pings, recovery, output, new DatagramSizes(1200, 1200, false), 0);
        assertThat(writer.sendBurst(parts.path, 10, true, NOW)).isOne();
        parts.queue(RELIABLE, 100, Connection.NO_RECEIPT);
        assertThat(writer.sendBurst(parts.path, 10, true, NOW)).isOne();
        assertThat(datagrams)
                .containsExactly(List.of(Frames.PING, Frames.LIGHT_ACK), List.of(Frames.BLOCK, Frames.LIGHT_ACK));
        assertThat(writer.dueNs(Time.NEVER, NOW)).isEqualTo(NOW + MS);
    }

    @Test
    void pacerHoldsBulkToTheRateAndLetsGameMessagesAndPairsPass() {
        Pacer pacer = parts.path.pacer;
        pacer.beginBurst(NOW);
        while (pacer.allows(0, false)) {
            pacer.onSent(1248, false, false, NOW);
        }
        assertThat(pacer.allows(0, true)).isTrue();
        assertThat(pacer.allowsAtNs(0, false)).isBetween(NOW + 1, NOW + 4 * MS);
        assertThat(pacer.allowsAtNs(1 << 20, false)).isEqualTo(Time.NEVER);
        pacer.onSent(1248, false, true, NOW);
        assertThat(pacer.allows(1 << 20, false)).isTrue();
    }
}
