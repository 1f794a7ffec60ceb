package io.tickwire.tools.transfer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.tools.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two commands together, on real sockets. */
class SendTest {
    @TempDir
    Path store;

    private Path file;

    @BeforeEach
    void makeFile(@TempDir Path sources) throws IOException {
        byte[] bytes = new byte[5_000_000];
        new SplittableRandom(1).nextBytes(bytes);
        file = Files.write(sources.resolve("my map.bin"), bytes);
    }

    @Test
    void shouldStoreAFileOnceAndNeverOverwriteOrEscape() throws IOException {
        try (Shell server = serve("")) {
            assertThat(send(server, 0).out()).startsWith("sent my map.bin: 4.8 MiB in ");
            assertThat(Files.mismatch(file, store.resolve("my map.bin"))).isEqualTo(-1);
            server.await("(stored) my map.bin");
            assertThat(send(server, 0).out()).startsWith("the server has my map.bin already");
            Files.writeString(file, "other");
            assertThat(send(server, 1).err()).contains("file exists", "--overwrite");
            assertThat(send(server, 1, "--name=../up").err()).contains("bad name");
            assertThat(store.toFile().list()).containsExactly("my map.bin");
            assertThat(store.resolve("my map.bin")).hasSize(5_000_000);
        }
    }

    @Test
    void shouldAbortOnInterruptAndResumeOverAnOlderFile() throws IOException {
        Files.writeString(store.resolve("my map.bin"), "older");
        try (Shell server = serve("--overwrite")) {
            Shell slow = Shell.start("send --rate 2Mbit", file, server.address());
            while (!slow.err().matches("(?s).*(sending [1-9]|tickwire:).*")) {
                LockSupport.parkNanos(MILLISECONDS.toNanos(10));
            }
            slow.close();
            assertThat(slow.status()).isOne();
            assertThat(slow.err()).contains("interrupted at", "send it again to resume");
            assertThat(store.resolve("my map.bin")).hasContent("older");
            assertThat(send(server, 0).out()).contains("resumed at");
            assertThat(server.err()).contains("cancelled: the sender was interrupted");
            assertThat(Files.mismatch(file, store.resolve("my map.bin"))).isEqualTo(-1);
        }
    }

    @Test
    void shouldTellBothEndsOfASizeOverTheLimit() {
        try (Shell server = serve("--max-file-size 1000")) {
            assertThat(send(server, 1).err()).contains("5000000 bytes is above the limit of 1000");
            assertThat(server.err()).contains("5000000 bytes is above the limit of 1000");
        }
    }

    @Test
    void shouldNameWhatIsMissing() {
        try (Shell server = Shell.start("serve --bind 127.0.0.1:0")) {
            assertThat(send(server, 1).err()).contains("started without --dir");
            assertThat(send(server, 1, "--plaintext").err()).contains("cannot connect: incompatible");
            file = store.resolve("missing");
            assertThat(send(server, 2).err()).contains("missing: no such file");
        }
    }

    private Shell serve(String options) {
        return Shell.start("serve --bind 127.0.0.1:0 " + options + " --dir", store);
    }

    private Shell send(Shell server, int status, String... options) {
        Shell sender = Shell.run("send " + String.join(" ", options), file, server.address());
        assertThat(sender.status()).as("%s", sender).isEqualTo(status);
        return sender;
    }
}
