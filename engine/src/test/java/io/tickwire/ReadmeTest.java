package io.tickwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
    private static final Pattern SAMPLE = Pattern.compile("```java\n(.*?public class (\\w+).*?)```", Pattern.DOTALL);
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final Channel CHAT = Channel.reliable("chat");

    @TempDir
    static Path directory;

    private static int port;

    @BeforeAll
    static void compile() throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0)) {
            port = socket.getLocalPort();
        }
        String readme = Files.readString(Path.of("../README.md")).replace("7777", String.valueOf(port));
        List<String> arguments = new ArrayList<>(List.of("-cp", CLASS_PATH));
        for (var sample : SAMPLE.matcher(readme).results().toList()) {
            arguments.add(Files.writeString(directory.resolve(sample.group(2) + ".java"), sample.group(1))
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
    }

    @Test
    void theEchoSampleRunsWithNoJvmFlag() throws Exception {
        Process server = java("EchoServer");
        try {
            Process client = java("EchoClient", firstLine(server));
            assertThat(firstLine(client)).isEqualTo("hello");
            assertThat(client.waitFor()).isZero();
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    @Test
    void theClientFailsWithoutAServer() throws Exception {
        Process client = java("EchoClient", Key.generate().publicKey().toString());

        assertThat(firstLine(client)).isNull();
        assertThat(client.waitFor()).isOne();
    }

    @Test
    void theServerLosesNothingWhenTheWayBackIsFull() throws Exception {
        Process server = java("EchoServer");
        try (Endpoint client = Endpoint.builder(Protocol.of("echo/1", CHAT)).open()) {
            Connection connection = client.connect(
                    Ticket.pinned(new InetSocketAddress("localhost", port), Key.Public.parse(firstLine(server))));
            List<Integer> echoes = new ArrayList<>();
            Handler reader =
                    (from, echo) -> echoes.add(ByteBuffer.wrap(echo.toBytes()).getInt());
            while (!connection.isOpen() && client.connectionCount() > 0) {
                client.poll(reader, 1, Duration.ofMillis(10));
            }

            int sent = sendUntilStalled(connection);
            while (echoes.size() < sent && client.poll(reader, 1024, Duration.ofSeconds(10)) > 0) {
                assertThat(connection.isOpen()).isTrue();
            }

            assertThat(echoes)
                    .isNotEmpty()
                    .isEqualTo(IntStream.range(0, sent).boxed().toList());
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    /** Sends numbered messages and reads no echo, until the server has taken nothing for half a second. */
    private static int sendUntilStalled(Connection connection) throws InterruptedException {
        int sent = 0;
        for (int refusals = 0; refusals < 50; ) {
            assertThat(sent)
                    .as("messages that the server took while it could echo none")
                    .isLessThan(50_000);
            if (connection.send(CHAT, ByteBuffer.allocate(1000).putInt(sent).array()) == SendResult.QUEUED) {
                sent++;
                refusals = 0;
            } else {
                refusals++;
                Thread.sleep(10);
            }
        }
        return sent;
    }

    private static Process java(String... command) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> line = new ArrayList<>(List.of(java, "-cp", directory + File.pathSeparator + CLASS_PATH));
        line.addAll(List.of(command));
        return new ProcessBuilder(line)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    private static String firstLine(Process process) throws IOException {
        return new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8)).readLine();
    }
}
