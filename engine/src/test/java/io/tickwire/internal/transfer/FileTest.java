package io.tickwire.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.internal.files.LockedFile;
import io.tickwire.internal.transfer.send.OutgoingFile;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.AbortReason.Cause;
import io.tickwire.transfer.SharedFile;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferSettings;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files between real ends and real directories, over a carrier that is not the engine. */
class FileTest {
    private final Wire wire = new Wire(1);
    private final Wire.Node sender = wire.node();
    private final Wire.Node receiver = wire.node(b -> b.set(TransferSettings.FILE_MEMORY_BYTES, 1 << 22));
    private final Wire.Pipe out = sender.connect(receiver);
    private Outcome sent;
    private Outcome received;

    @TempDir
    Path sources;

    @TempDir
    Path store;

    @BeforeEach
    void register() {
        out.bytesPerSecond = 12_500_000;
        receiver.carrier.receiveFiles(1L << 60, offer -> offer.saveIn(store, received));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_536, OutgoingFile.PART_BYTES, OutgoingFile.PART_BYTES + 1})
    void shouldStoreAFileAndLeaveNothingElse(int size) throws IOException {
        assertStored(file(size), 0);
    }

    @Test
    void shouldNotIdleBetweenParts() throws IOException {
        out.delayMs = out.back.delayMs = 50;
        SharedFile file = file(9 * OutgoingFile.PART_BYTES);
        assertStored(file, 0);
        long busyMs = file.size() * 1200 / 1184 * 1000 / out.bytesPerSecond;
        assertThat(wire.elapsedMs())
                .as("manifest, first credit and verdict take a round trip each")
                .isLessThan(busyMs + 350);
    }

    @Test
    void shouldSendFilesToOnePeerInTurnAndDropOneThatIsAbortedWhileWaiting() throws IOException {
        SharedFile file = file(100_000);
        received = new Outcome();
        List<Outcome> outcomes = List.of(new Outcome(), new Outcome(), new Outcome());
        sender.carrier.sendFile(out, file.named("a"), outcomes.get(0));
        Transfer second = sender.carrier.sendFile(out, file.named("b"), outcomes.get(1));
        sender.carrier.sendFile(out, file.named("c"), outcomes.get(2));
        wire.run(1);
        second.abort("");
        wire.run(1);
        outcomes.get(1).assertAborted(Cause.CANCELLED);
        wire.finish(outcomes.get(2));
        assertThat(store.toFile().list()).containsExactlyInAnyOrder("a", "c");
    }

    @Test
    void shouldShowNameSizeAndHashAndSendNothingToAReceiverThatHasTheFile() throws IOException {
        List<Object> seen = new ArrayList<>();
        receiver.carrier.receiveFiles(3, offer -> {
            seen.addAll(List.of(offer.name(), offer.size(), offer.sha256()));
            offer.alreadyHave();
        });
        Transfer transfer = send(Outcome.file(sources.resolve("abc.txt"), "abc".getBytes(UTF_8)));
        wire.finish(sent);
        sent.assertCompleted();
        assertThat(seen)
                .containsExactly("abc.txt", 3L, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
        assertThat(transfer.skippedBytes()).isEqualTo(3);
        assertThat(sender.count("transfer_segments_sent")).isZero();
    }

    @Test
    void shouldSkipAFileThatIsThereAlready() throws IOException {
        SharedFile file = file(1_000_000);
        Files.copy(file.path(), store.resolve("map"));
        assertStored(file, file.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {999, 1000})
    void shouldReplaceADifferentFileOnlyWhenAsked(int existingSize) throws IOException {
        SharedFile file = file(1000);
        Files.write(store.resolve("map"), new byte[existingSize]);
        assertAborted(file, Cause.FILE_EXISTS);
        assertThat(store.resolve("map")).hasBinaryContent(new byte[existingSize]);
        receiver.carrier.receiveFiles(1000, offer -> offer.replacingExisting().saveIn(store, received));
        assertStored(file, 0);
    }

    @Test
    void shouldNotReplaceAFileThatAppearsMeanwhile() throws IOException {
        Transfer transfer = send(file(1_000_000));
        wire.runUntil(() -> transfer.transferredBytes() > 0);
        Files.writeString(store.resolve("map"), "mine");
        wire.finish(sent);
        sent.assertAborted(Cause.FILE_EXISTS);
        assertThat(store.resolve("map")).hasContent("mine");
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void shouldNotFollowALinkAtTheTarget() throws IOException {
        Files.createSymbolicLink(store.resolve("map"), sources.resolve("elsewhere"));
        assertAborted(file(10), Cause.FILE_EXISTS);
        assertThat(sources.resolve("elsewhere")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"..", ".", " ", "../up", "a/b", "a\\b", "/a", "a\0", "a\n", "\033[2J", ".Tickwire-0.part"})
    void shouldRefuseANameThatIsNotPlain(String name) throws IOException {
        assertAborted(file(10).named(name), Cause.BAD_NAME);
        assertThat(store).isEmptyDirectory();
    }

    @Test
    void shouldResumeWhereAnAbortedAttemptStopped() throws IOException {
        SharedFile file = file(6_000_000);
        stopHalfWay(file);
        assertThat(store.resolve("map")).doesNotExist();
        assertThat(stored(file).skippedBytes()).isBetween(3_000_000L, 4_000_000L);
    }

    @Test
    void shouldResumeFromTheFilesThatACrashedReceiverLeft(@TempDir Path afterCrash) throws IOException {
        SharedFile file = file(6_000_000);
        Transfer first = send(file);
        wire.runUntil(() -> first.transferredBytes() > 3_000_000);
        for (String name : store.toFile().list()) {
            Files.copy(store.resolve(name), afterCrash.resolve(name));
        }
        first.abort("");
        wire.finish(sent);
        store = afterCrash;
        assertThat(stored(file).skippedBytes()).isBetween(2_700_000L, 4_000_000L);
    }

    @Test
    void shouldLetARestartedSenderTakeOverFromItsSilentPredecessor() throws IOException {
        SharedFile file = file(6_000_000);
        Wire.Node crashing = wire.node();
        Outcome old = received = new Outcome();
        Transfer first = crashing.carrier.sendFile(crashing.connect(receiver), file, new Outcome());
        wire.runUntil(() -> first.transferredBytes() > 1_000_000);
        wire.kill(crashing);
        assertThat(stored(file).skippedBytes()).isGreaterThan(1_000_000);
        old.assertAborted(Cause.SUPERSEDED);
        assertThat(wire.elapsedMs()).isLessThan(4000);
        crashing.carrier.close();
        crashing.runDisk();
    }

    @Test
    void shouldLetTwoSendersOfOneFileBothSucceed() throws IOException {
        SharedFile file = file(1_000_000);
        Outcome other = new Outcome();
        receiver.carrier.receiveFiles(file.size(), offer -> offer.saveIn(store, transfer -> {}));
        sender.carrier.sendFile(sender.connect(receiver), file, other);
        send(file);
        wire.finish(sent, other);
        sent.assertCompleted();
        other.assertCompleted();
        assertThat(sender.count("transfer_segments_sent")).isLessThan(900);
    }

    @Test
    void shouldStartOverWhenTheSourceChangedBetweenAttempts() throws IOException {
        stopHalfWay(file(2_000_000));
        assertStored(Outcome.file(sources.resolve("map"), new byte[2_000_000]), 0);
    }

    @Test
    void shouldAbortWhenTheSourceChangedAfterHashing() throws IOException {
        SharedFile file = file(1000);
        Files.setLastModifiedTime(Files.write(file.path(), new byte[1000]), FileTime.fromMillis(0));
        assertAborted(file, Cause.SOURCE_CHANGED);
        Files.setLastModifiedTime(file.path(), file.lastModified());
        assertAborted(file, Cause.CORRUPT);
        assertThat(store).isEmptyDirectory();
    }

    @Test
    void shouldAbortAPayloadWhoseFileChangesOnTheWay() throws IOException {
        SharedFile file = file(3_000_000);
        received = new Outcome();
        sent = new Outcome();
        receiver.carrier.receive(0, 3_000_000, offer -> offer.accept(ByteBuffer.allocate(3_000_000), received));
        Transfer transfer = sender.carrier.send(out, 0, file, sent);
        wire.runUntil(() -> transfer.transferredBytes() > 0);
        Files.setLastModifiedTime(Files.write(file.path(), new byte[3_000_000]), FileTime.fromMillis(0));
        wire.finish(sent, received);
        sent.assertAborted(Cause.SOURCE_CHANGED);
        received.assertAborted(Cause.SOURCE_CHANGED);
    }

    @Test
    void shouldEndAndKeepThePartialFileWhenTheExecutorStopsBeforeTheCarrier() throws IOException {
        boolean[] stopped = {false};
        Wire.Node closing = wire.node(b -> b.fileExecutor(task -> {
            if (stopped[0]) {
                throw new RejectedExecutionException();
            }
            task.run();
        }));
        closing.carrier.receiveFiles(1L << 60, offer -> offer.saveIn(store, received));
        SharedFile file = file(2_000_000);
        received = new Outcome();
        Transfer transfer = sender.carrier.sendFile(sender.connect(closing), file, new Outcome());
        wire.runUntil(() -> transfer.transferredBytes() > 0);
        stopped[0] = true;
        closing.carrier.close();
        received.assertAborted(Cause.DISCONNECTED);
        assertThat(stored(file).skippedBytes()).isPositive();
    }

    @Test
    void shouldDeleteADamagedPartialDownloadSoThatTheNextAttemptStartsOver() throws IOException {
        SharedFile file = file(2_000_000);
        stopHalfWay(file);
        Files.write(temporary(".part"), new byte[2_000_000]);
        assertAborted(file, Cause.CORRUPT);
        assertStored(file, 0);
    }

    @Test
    void shouldWriteTheDocumentedResumeRecordAndIgnoreAnotherVersion() throws IOException {
        SharedFile file = file(2_000_000);
        stopHalfWay(file);
        Path record = temporary(".resume");
        byte[] bytes = Files.readAllBytes(record);
        assertThat(record).hasFileName(".tickwire-60be9861750facbfad8758254a2f76c0.resume");
        assertThat(HexFormat.of().formatHex(bytes))
                .isEqualTo("54575001" + "00000000001e8480" + file.sha256()
                        + "%016x".formatted(Files.size(temporary(".part"))));
        bytes[3] = 2;
        Files.write(record, bytes);
        assertStored(file, 0);
    }

    @Test
    void shouldTellBothEndsOfADiskWithoutRoomOrAMissingDirectory() throws IOException {
        received = new Outcome();
        out.back.recording = true;
        out.deliver(Script.manifest(0, 1L << 51, "huge"));
        wire.finish(received);
        assertThat(received.assertAborted(Cause.DISK_FULL).text()).startsWith((1L << 51) + " bytes are needed");
        assertThat(Script.take(out.back)).contains("abort DISK_FULL");
        assertThat(store).isEmptyDirectory();
        receiver.carrier.disconnect(out.back);
        store = store.resolve("missing");
        assertThat(assertAborted(file(1), Cause.IO_ERROR).text()).isEqualTo("no such file or directory");
    }

    @Test
    void shouldSlowTheSenderToASlowDiskWithoutAStormOfResends() throws IOException {
        receiver.diskPeriodMs = 1000;
        out.bytesPerSecond = 0;
        assertStored(file(12_000_000), 0);
        assertThat(wire.elapsedMs()).as("2 MiB of spool, emptied once a second").isBetween(6000L, 9000L);
        assertThat(receiver.count("transfer_segments_dropped")).isZero();
        assertThat(sender.count("transfer_segments_resent"))
                .as("one probe per timeout")
                .isLessThan(wire.elapsedMs() / 100);
    }

    @Test
    void shouldServeMoreRecipientsThanThereArePages() throws IOException {
        Wire.Node server = wire.node(b -> b.set(TransferSettings.FILE_MEMORY_BYTES, 1 << 20));
        SharedFile file = file(700_000);
        List<byte[]> copies = new ArrayList<>();
        receiver.carrier.receive(0, 700_000, offer -> {
            copies.add(new byte[700_000]);
            offer.accept(ByteBuffer.wrap(copies.get(copies.size() - 1)), transfer -> {});
        });
        Outcome[] outcomes = Stream.generate(Outcome::new).limit(20).toArray(Outcome[]::new);
        for (Outcome outcome : outcomes) {
            Wire.Pipe pipe = server.connect(receiver);
            pipe.loss = 0.05;
            server.carrier.send(pipe, 0, file, outcome);
            wire.run(5);
        }
        wire.finish(outcomes);
        assertThat(copies).hasSize(20).containsOnly(Outcome.bytes(700_000));
    }

    @Test
    void shouldReceiveAPayloadIntoAFileOnlyOnceItIsWhole() throws IOException {
        Path target = Files.writeString(store.resolve("state"), "old");
        received = new Outcome();
        sent = new Outcome();
        receiver.carrier.receive(0, 500_000, offer -> offer.accept(target, received));
        Transfer transfer = sender.carrier.send(out, 0, Outcome.payload(500_000), sent);
        wire.runUntil(() -> transfer.transferredBytes() > 0);
        assertThat(target).hasContent("old");
        wire.finish(sent, received);
        sent.assertCompleted();
        assertThat(target).hasBinaryContent(Outcome.bytes(500_000));
        assertThat(store.toFile().list()).containsExactly("state");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rw-------", "rwxr-x---", "r--r--r--"})
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void shouldKeepTheModeOfAReplacedFileAndHideItsPartsMeanwhile(String mode) throws IOException {
        SharedFile file = file(2_000_000);
        stopHalfWay(file);
        Path target = Files.writeString(store.resolve("map"), "old");
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString(mode));
        receiver.carrier.receiveFiles(
                file.size(), offer -> offer.replacingExisting().saveIn(store, received));
        for (SharedFile resumedThenNew : List.of(
                file, Outcome.file(sources.resolve("new"), new byte[2_000_000]).named("map"))) {
            Transfer transfer = send(resumedThenNew);
            wire.runUntil(() -> transfer.transferredBytes() > 0);
            assertThat(modeOf(temporary(".part"))).isEqualTo("rw-------");
            assertThat(modeOf(temporary(".resume"))).isEqualTo("rw-------");
            wire.finish(sent);
            sent.assertCompleted();
            assertThat(modeOf(target)).isEqualTo(mode);
        }
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void shouldReplaceThroughALinkOnlyIfTheApplicationNamedIt(@TempDir Path volume) throws IOException {
        Path real = Files.writeString(volume.resolve("real"), "old");
        Path link = Files.createSymbolicLink(store.resolve("map"), real);
        SharedFile file = file(1000);
        receiver.carrier.receiveFiles(1000, offer -> offer.replacingExisting().saveIn(store, received));
        assertThat(assertAborted(file, Cause.FILE_EXISTS).text()).contains("symbolic link");
        assertThat(real).hasContent("old");

        receiver.carrier.receiveFiles(1000, offer -> offer.replacingExisting().saveAs(link, received));
        stored(file);
        assertThat(link).isSymbolicLink();
        assertThat(volume.toFile().list()).containsExactly("real");
    }

    @Test
    void shouldReserveRoomUntilADownloadEnds() throws IOException {
        long size = Files.getFileStore(store).getUsableSpace() / 3 * 2;
        Wire.Pipe first = sender.connect(receiver);
        assertThat(offer(first, size, "first").ended()).isFalse();
        offer(sender.connect(receiver), size, "second").assertAborted(Cause.DISK_FULL);
        receiver.carrier.disconnect(first.back);
        assertThat(offer(out, size, "second").ended()).isFalse();
        receiver.carrier.close();
        receiver.runDisk();
    }

    @Test
    @EnabledOnOs(OS.LINUX) // The parts are sparse, so they take and give no real room.
    void shouldDeleteAbandonedPartsOnlyIfThatCouldMakeRoom() throws IOException {
        long free = Files.getFileStore(store).getUsableSpace();
        Path abandoned = store.resolve(".tickwire-" + "a".repeat(32) + ".part");
        Path inUse = store.resolve(".tickwire-" + "b".repeat(32) + ".part");
        for (Path part : List.of(abandoned, inUse)) {
            try (var sparse = new RandomAccessFile(part.toFile(), "rw")) {
                sparse.setLength(free);
            }
        }
        try (LockedFile lock = LockedFile.tryLock(store.resolve(".tickwire-" + "b".repeat(32) + ".resume"))) {
            assertThat(lock).isNotNull();
            offer(sender.connect(receiver), free / 2 * 5, "hopeless").assertAborted(Cause.DISK_FULL);
            assertThat(abandoned).exists();
            offer(out, free / 2 * 3, "large");
        }
        assertThat(abandoned).doesNotExist();
        assertThat(inUse).exists();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void shouldKeepTheSystemsLockWhenASecondCarrierIsRefusedTheFile() throws IOException {
        offer(out, 1000, "map");
        String inode = ":" + Files.getAttribute(temporary(".resume"), "unix:ino") + " ";
        Path locks = Path.of("/proc/locks");
        assumeTrue(Files.exists(locks) && Files.readString(locks).contains(inode));
        Wire.Node second = wire.node();
        second.carrier.receiveFiles(1000, offer -> offer.saveIn(store, received));

        offer(sender.connect(second), 1000, "map").assertAborted(Cause.BUSY);
        assertThat(Files.readString(locks)).contains(inode);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 100})
    @EnabledOnOs(OS.LINUX)
    void shouldReadEachByteAboutOnceWhenDownloadsOutnumberThePages(int count) throws IOException {
        Path io = Path.of("/proc/thread-self/io");
        assumeTrue(Files.exists(io));
        Wire.Node server = wire.node(b -> b.set(TransferSettings.FILE_MEMORY_BYTES, 1 << 20));
        SharedFile file = file(300_000);
        List<byte[]> copies = new ArrayList<>();
        receiver.carrier.receive(0, 300_000, offer -> {
            copies.add(new byte[300_000]);
            offer.accept(ByteBuffer.wrap(copies.get(copies.size() - 1)), transfer -> {});
        });
        Outcome[] outcomes = Stream.generate(Outcome::new).limit(count).toArray(Outcome[]::new);
        for (Outcome outcome : outcomes) {
            Wire.Pipe pipe = server.connect(receiver);
            pipe.bytesPerSecond = 1_000_000;
            pipe.queueLimitBytes = 40_000; // So that many sends are refused.
            server.carrier.send(pipe, 0, file.named("a file of its own"), outcome);
        }
        long before = Long.parseLong(Files.readString(io).split("\\s+", -1)[1]);
        wire.finish(outcomes);
        long readBytes = Long.parseLong(Files.readString(io).split("\\s+", -1)[1]) - before;

        assertThat(copies).hasSize(count).containsOnly(Outcome.bytes(300_000));
        assertThat(readBytes).isLessThan(count * file.size() * 3 / 2);
    }

    @Test
    void shouldGoOnWhenTheExecutorIsShutDownWithWorkInItsQueue() throws Exception {
        ExecutorService executor = Executors.newSingleThreadExecutor();
        executor.execute(() -> {
            while (!Thread.interrupted()) {
                LockSupport.park();
            }
        });
        Wire.Node stranded = wire.node(b -> b.fileExecutor(executor));
        stranded.carrier.receiveFiles(1000, offer -> offer.saveIn(store, transfer -> {}));
        sent = new Outcome();
        sender.carrier.sendFile(sender.connect(stranded), file(1000), sent);
        wire.run(100);
        assertThat(executor.shutdownNow()).isNotEmpty();
        assertThat(executor.awaitTermination(1, TimeUnit.MINUTES)).isTrue();

        wire.finish(sent);
        sent.assertCompleted();
    }

    @Test
    void shouldAbortWithItsOwnCauseWhenFileWorkFailsUnexpectedly() throws IOException {
        Path zipped;
        try (var zip = FileSystems.newFileSystem(sources.resolve("a.zip"), Map.of("create", "true"))) {
            zipped = zip.getPath("/map");
        }
        receiver.carrier.receiveFiles(10, offer -> offer.saveAs(zipped, received));
        assertAborted(file(10), Cause.INTERNAL_ERROR);
        assertThat(receiver.count("internal_errors")).isPositive();
        register();
        stored(file(10));
    }

    /** Offers a file that is never sent. */
    private Outcome offer(Wire.Pipe pipe, long size, String name) {
        received = new Outcome();
        pipe.deliver(Script.manifest(0, size, name));
        wire.run(5);
        return received;
    }

    private static String modeOf(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }

    private SharedFile file(int size) throws IOException {
        return Outcome.file(sources.resolve("map"), Outcome.bytes(size));
    }

    private Path temporary(String extension) throws IOException {
        try (Stream<Path> files = Files.list(store)) {
            return files.filter(path -> path.toString().endsWith(extension))
                    .findAny()
                    .orElseThrow();
        }
    }

    private Transfer send(SharedFile file) {
        sent = new Outcome();
        received = new Outcome();
        return sender.carrier.sendFile(out, file, sent);
    }

    private void stopHalfWay(SharedFile file) {
        Transfer transfer = send(file);
        wire.runUntil(() -> transfer.transferredBytes() > file.size() / 2);
        transfer.abort("");
        wire.finish(sent, received);
        received.assertAborted(Cause.CANCELLED);
    }

    private Transfer stored(SharedFile file) throws IOException {
        Transfer transfer = send(file);
        wire.finish(sent, received);
        sent.assertCompleted();
        received.assertCompleted();
        assertThat(Files.mismatch(file.path(), store.resolve("map"))).isEqualTo(-1);
        assertThat(store.toFile().list()).containsExactly("map");
        return transfer;
    }

    private void assertStored(SharedFile file, long skippedBytes) throws IOException {
        assertThat(stored(file).skippedBytes()).isEqualTo(skippedBytes);
    }

    private AbortReason assertAborted(SharedFile file, Cause cause) {
        send(file);
        wire.finish(sent, received);
        received.assertAborted(cause);
        return sent.assertAborted(cause);
    }
}
