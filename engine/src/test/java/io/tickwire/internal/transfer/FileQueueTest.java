package io.tickwire.internal.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.internal.transfer.send.OutgoingFile;
import io.tickwire.transfer.AbortReason.Cause;
import io.tickwire.transfer.SharedFile;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that overlap or wait, over a carrier that keeps no packet in order. */
class FileQueueTest {
    @TempDir
    Path sources;

    @TempDir
    Path store;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void shouldKeepTheOrderAndAgreeOnEachEndingThroughFaultsAndAborts(int seed) throws IOException {
        Wire wire = new Wire(seed);
        Wire.Node sender = wire.node();
        Wire.Node receiver = wire.node();
        Wire.Pipe out = sender.connect(receiver);
        for (Wire.Pipe pipe : List.of(out, out.back)) {
            pipe.loss = 0.15;
            pipe.duplicates = 0.05;
            pipe.jitterMs = 30;
        }
        List<Integer> offered = new ArrayList<>();
        List<Integer> received = new ArrayList<>();
        receiver.carrier.receiveFiles(9000, offer -> {
            int index = Integer.parseInt(offer.name());
            offered.add(index);
            switch (index % 10) {
                case 3 -> offer.refuse("");
                case 5 -> offer.alreadyHave();
                default -> offer.saveIn(store, done -> received.add(index));
            }
        });
        SharedFile file = file("small", 3000);
        SharedFile tooLarge = file("large", 9001);
        List<Transfer> transfers = new ArrayList<>();
        Outcome[] outcomes = Stream.generate(Outcome::new).limit(80).toArray(Outcome[]::new);
        for (int i = 0; i < outcomes.length; i++) {
            transfers.add(sender.carrier.sendFile(out, (i % 10 == 7 ? tooLarge : file).named("" + i), outcomes[i]));
        }
        for (int i = 9; i < outcomes.length; i += 10) {
            wire.run(wire.random.nextInt(40));
            transfers.get(i).abort("");
        }

        wire.finish(outcomes);
        wire.run(100);

        assertThat(wire.elapsedMs())
                .as("80 files, one at a time, would take 160 round trips without any loss")
                .isLessThan(160 * 50);
        assertThat(offered).isSorted().doesNotHaveDuplicates();
        assertThat(received).isSorted();
        for (int i = 0; i < outcomes.length; i++) {
            switch (i % 10) {
                case 3 -> outcomes[i].assertAborted(Cause.REFUSED);
                case 5 -> outcomes[i].assertCompleted();
                case 7 -> outcomes[i].assertAborted(Cause.TOO_LARGE);
                case 9 -> assertThat(received.contains(i)).isEqualTo(outcomes[i].ending() == null);
                default -> {
                    outcomes[i].assertCompleted();
                    assertThat(received).contains(i);
                }
            }
        }
    }

    @Test
    void shouldOfferOneFileAtATimeToAReceiverThatNamesNoNumber() throws IOException {
        Wire wire = new Wire(1);
        Wire.Node sender = wire.node();
        Wire.Pipe out = sender.connect(wire.node());
        out.recording = true;
        out.drop = packet -> true;
        sender.carrier.sendFile(out, file("a", 1), new Outcome());
        sender.carrier.sendFile(out, file("b", 1), new Outcome());
        wire.run(1);
        int id = Script.header(out.sent.get(0)).id();
        out.back.deliver(Script.undecided(id, 0));
        wire.run(50);
        assertThat(Script.take(out)).containsExactly("manifest");

        out.back.deliver(Script.fullAcknowledgement(MultipartFlyweight.FILE_TYPE, id));
        wire.run(1);
        assertThat(out.sent)
                .singleElement()
                .satisfies(manifest -> assertThat(ByteBuffer.wrap(manifest).getInt(14))
                        .as("part size")
                        .isEqualTo(OutgoingFile.PART_BYTES));
    }

    @Test
    void shouldLeavePlacesForOtherPeers() throws IOException {
        Wire wire = new Wire(1);
        Wire.Node sender = wire.node();
        Wire.Node receiver = wire.node(b -> b.set(TransferSettings.MAX_INCOMING, 16));
        SharedFile file = file("map", 1);
        List<Outcome> outcomes = new ArrayList<>();
        receiver.carrier.receiveFiles(1, offer -> offer.saveIn(store, done -> {}));
        for (int peer = 0; peer < 8; peer++) {
            Wire.Pipe out = sender.connect(receiver);
            for (int i = 0; i < 10; i++) {
                Outcome outcome = new Outcome();
                outcomes.add(outcome);
                sender.carrier.sendFile(out, file.named(peer + "-" + i), outcome);
            }
            wire.run(15);
        }
        wire.finish(outcomes.toArray(Outcome[]::new));
        outcomes.forEach(Outcome::assertCompleted);
    }

    @Test
    void shouldWaitOutAStalledQueueAndLeaveTheLastOfSeveralFilesWithOneName() throws IOException {
        Wire wire = new Wire(1);
        // The first segment spends a minute of the cap.
        Wire.Node sender = wire.node(b -> b.set(TransferSettings.PEER_BYTES_PER_SECOND, 20L));
        Wire.Node receiver = wire.node();
        Wire.Pipe out = sender.connect(receiver);
        receiver.carrier.receiveFiles(2000, offer -> offer.replacingExisting().saveIn(store, done -> {}));
        Outcome[] outcomes = {new Outcome(), new Outcome(), new Outcome()};
        int[] sizes = {1200, 10, 20};
        for (int i = 0; i < sizes.length; i++) {
            sender.carrier.sendFile(out, file("source" + i, sizes[i]).named("map"), outcomes[i]);
        }

        wire.finish(outcomes);

        Arrays.stream(outcomes).forEach(Outcome::assertCompleted);
        assertThat(wire.elapsedMs()).isGreaterThan(60_000);
        assertThat(store.resolve("map")).hasBinaryContent(Outcome.bytes(20));
    }

    private SharedFile file(String name, int size) throws IOException {
        return Outcome.file(sources.resolve(name), Outcome.bytes(size));
    }
}
