package io.tickwire.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Endpoint;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.serve.Echo;
import io.tickwire.udt.Udt;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.List;
import org.junit.jupiter.api.Test;

class UdtCommandsTest {
    @Test
    void shouldEchoBothSocketTypes() throws IOException {
        try (Shell server = Shell.start("serve --bind 127.0.0.1:0 --udt")) {
            for (String mode : List.of("reliable-ordered", "reliable-unordered")) {
                Shell load = Shell.run(
                        "load --udt --clients 3 --rate 100 --size 4000 --duration 200ms --mode " + mode,
                        server.address());
                assertThat(load.status()).as("%s", load).isZero();
            }
            try (Endpoint client = Endpoint.builder(Echo.PROTOCOL).open()) {
                ByteChannel stream =
                        Udt.asByteChannel(Udt.connect(client, Addresses.parse(server.address()), Udt.Mode.STREAM));
                ByteBuffer hello = UTF_8.encode("hello");
                ByteBuffer echo = ByteBuffer.allocate(hello.remaining());
                for (int i = 0; i < 1000 && echo.hasRemaining(); i++) {
                    stream.write(hello);
                    client.poll((connection, message) -> {}, 10, ofMillis(20));
                    stream.read(echo);
                }
                assertThat(echo.flip()).isEqualTo(hello.flip());
            }

            Shell unreliable = Shell.run("load --udt --mode unreliable", server.address());
            assertThat(unreliable.status()).isEqualTo(2);
            assertThat(unreliable.err()).contains("reliable-ordered");
            Shell encrypted = Shell.run("load --udt --aes-gcm", server.address());
            assertThat(encrypted.status()).isEqualTo(2);
            assertThat(encrypted.err()).contains("no encryption");
        }
    }
}
