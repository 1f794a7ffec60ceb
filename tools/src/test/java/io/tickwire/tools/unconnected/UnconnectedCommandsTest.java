package io.tickwire.tools.unconnected;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.tools.Shell;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnconnectedCommandsTest {
    @Test
    void shouldEchoAndBeDiscoveredWithoutPassingControlCharacters(@TempDir Path dir) throws IOException {
        try (Shell server = Shell.start("serve --bind 127.0.0.1:0 --plaintext --unconnected --name", "a\u001b[2J\nb")) {
            Shell text = Shell.run("message", server.address(), "hi\u001b[2J there");
            assertThat(text.status()).isZero();
            assertThat(text.out()).startsWith("hi").contains("[2J there").doesNotContain("\u001b");

            byte[] largest = new byte[126_990];
            new SplittableRandom(1).nextBytes(largest);
            Path file = Files.write(dir.resolve("in"), largest);
            assertThat(Shell.run("message", server.address(), "--file", file, "--output", dir.resolve("out"))
                            .status())
                    .isZero();
            assertThat(dir.resolve("out")).hasBinaryContent(largest);

            Shell found = Shell.run("discover", server.address());
            assertThat(found.status()).isZero();
            assertThat(found.out())
                    .hasLineCount(1)
                    .contains(server.address(), " ms ")
                    .doesNotContain("\u001b");
        }
    }

    @Test
    void shouldNameTheCauseOfAFailure(@TempDir Path dir) throws IOException {
        try (DatagramSocket silent = new DatagramSocket(0, InetAddress.getByName("127.0.0.1"))) {
            String address = "127.0.0.1:" + silent.getLocalPort();
            Path tooLarge = Files.write(dir.resolve("in"), new byte[126_991]);
            assertFails(Shell.run("message", address, "--file", tooLarge), 2, "tickwire send");
            assertFails(Shell.run("message", address), 2, "TEXT or --file");
            assertFails(Shell.run("message", address, "hi", "--output", tooLarge), 1, "exists already");
            assertFails(Shell.run("message --timeout 100ms", address, "hi"), 1, "no answer from " + address);
            assertFails(Shell.run("discover --duration 50ms", address), 1, "no server answered");
        }
    }

    private static void assertFails(Shell shell, int status, String cause) {
        assertThat(shell.status()).isEqualTo(status);
        assertThat(shell.err()).contains(cause);
    }
}
