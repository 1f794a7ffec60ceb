package io.tickwire.internal.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.AbortReason.Cause;
import io.tickwire.transfer.SharedFile;
import io.tickwire.transfer.Transfer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.agrona.IoUtil;
import org.agrona.concurrent.UnsafeBuffer;

/** Seeds choose the faults and the moments of aborts; both ends must always agree on the outcome. */
class TransferPropertiesTest {
    /** One transfer, as both ends saw it. Its size tells it from the others. */
    private static final class Story {
        final Outcome sent = new Outcome();
        final Outcome received = new Outcome();
        final List<Transfer> ends = new ArrayList<>();
        byte[] bytes;
    }

    @Property(tries = 300, seed = "1")
    void payloadsArriveWholeOrAreAbortedAtBothEnds(@ForAll long seed) {
        Wire wire = new Wire(seed);
        Wire.Pipe pipe = faulty(wire);
        Map<Integer, Story> stories = new HashMap<>();
        for (int type = 0; type < 3; type++) {
            for (Wire.Node node : List.of(pipe.to, pipe.back.to)) {
                node.carrier.receive(type, Integer.MAX_VALUE, offer -> {
                    Story story = stories.get((int) offer.size());
                    story.bytes = new byte[(int) offer.size()];
                    story.ends.add(offer.accept(ByteBuffer.wrap(story.bytes), story.received));
                });
            }
        }
        for (int i = 0; i < 8; i++) {
            int size = wire.random.nextInt(1 << wire.random.nextInt(15)) * 8 + i;
            Story story = new Story();
            stories.put(size, story);
            Wire.Pipe way = wire.random.nextBoolean() ? pipe : pipe.back;
            story.ends.add(way.back.to.carrier.send(way, wire.random.nextInt(3), Outcome.payload(size), story.sent));
            maybeAbort(wire, story);
        }
        stories.forEach((size, story) -> {
            if (completes(wire, story)) {
                assertThat(story.bytes).isEqualTo(Outcome.bytes(size));
            }
        });
    }

    @Property(tries = 25, seed = "2")
    void aFileIsAbsentUntilAnAttemptCompletesAndThenIdentical(@ForAll long seed) throws IOException {
        Path directory = Files.createTempDirectory("transfer");
        try {
            Wire wire = new Wire(seed);
            Wire.Pipe pipe = faulty(wire);
            byte[] bytes = Outcome.bytes(wire.random.nextInt(wire.random.nextInt(5) == 0 ? 9_000_000 : 500_000));
            SharedFile file = Outcome.file(directory.resolve("source"), bytes);
            Path target = directory.resolve("target");
            while (true) {
                Story story = new Story();
                pipe.to.carrier.receiveFiles(
                        Long.MAX_VALUE, offer -> story.ends.add(offer.saveAs(target, story.received)));
                story.ends.add(pipe.back.to.carrier.sendFile(pipe, file, story.sent));
                maybeAbort(wire, story);
                if (completes(wire, story)) {
                    break;
                }
                assertThat(target).doesNotExist();
            }
            assertThat(Files.mismatch(file.path(), target)).isEqualTo(-1);
            assertThat(directory.toFile().list()).containsExactlyInAnyOrder("source", "target");
        } finally {
            IoUtil.delete(directory.toFile(), false);
        }
    }

    @Property(tries = 30, seed = "3")
    void damagedPacketsNeverBreakEitherEnd(@ForAll long seed) {
        Wire wire = new Wire(seed);
        Wire.Pipe pipe = faulty(wire);
        pipe.drop = pipe.back.drop = packet -> {
            if (wire.random.nextInt(4) == 0) {
                packet[wire.random.nextInt(Math.min(20, packet.length))] = (byte) wire.random.nextInt();
            }
            return false;
        };
        UnsafeBuffer target = new UnsafeBuffer(new byte[100_000]);
        pipe.to.carrier.receive(0, target.capacity(), offer -> offer.accept(target, transfer -> {}));
        Outcome sent = new Outcome();
        pipe.back.to.carrier.send(pipe, 0, Outcome.payload(90_000), sent);
        wire.finish(sent);
        sent.ending();
        assertThat(pipe.to.count("transfer_callback_errors")).isZero();
    }

    private static Wire.Pipe faulty(Wire wire) {
        Wire.Pipe pipe = wire.node().connect(wire.node());
        for (Wire.Pipe way : List.of(pipe, pipe.back)) {
            way.loss = wire.random.nextDouble(0.3);
            way.duplicates = wire.random.nextDouble(0.2);
            way.jitterMs = wire.random.nextInt(60);
            way.bytesPerSecond = wire.random.nextLong(500_000, 20_000_000);
            way.queueLimitBytes = wire.random.nextLong(20_000, 300_000);
        }
        return pipe;
    }

    private static void maybeAbort(Wire wire, Story story) {
        wire.run(wire.random.nextInt(400));
        if (wire.random.nextBoolean()) {
            story.ends.get(wire.random.nextInt(story.ends.size())).abort("at random");
        }
    }

    private static boolean completes(Wire wire, Story story) {
        wire.finish(story.sent);
        AbortReason reason = story.sent.ending();
        if (reason == null) {
            story.received.assertCompleted();
            return true;
        }
        assertThat(reason.cause()).isIn(Cause.CANCELLED, Cause.SUPERSEDED);
        if (story.ends.size() > 1) {
            assertThat(story.received.ending()).isNotNull();
        }
        return false;
    }
}
