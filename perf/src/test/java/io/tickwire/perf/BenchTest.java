package io.tickwire.perf;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.tools.cli.Cli;
import io.tickwire.tools.cli.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
    private final StringWriter output = new StringWriter();

    private int bench(String arguments, String... more) {
        PrintWriter writer = new PrintWriter(output);
        String[] all =
                Stream.concat(Stream.of(arguments.split(" ")), Stream.of(more)).toArray(String[]::new);
        return Cli.run(new Bench(), new Terminal(writer, writer, false), all);
    }

    @Test
    void shouldRunATrialInItsOwnJvmsAndWriteEveryReport(@TempDir Path directory) throws IOException {
        int status =
                bench("-w ping-pong -p tcp --warmup 0s --duration 200ms --repeats 1 --report", directory.toString());

        assertThat(status).as(output.toString()).isZero();
        assertThat(Files.readString(directory.resolve("results.json"))).contains("\"p99 us\"", "\"OpenSSL\"");
        assertThat(directory.resolve("index.html")).content().contains("ping-pong tcp");
        assertThat(directory.resolve("trials/ping-pong_tcp_1.hlog")).isNotEmptyFile();
        assertThat(directory.resolve("trials/ping-pong_tcp_1.hgrm")).isNotEmptyFile();
    }

    @Test
    void shouldPutABaselinesClassesFirst(@TempDir Path directory) throws IOException {
        Path jar = directory.resolve("hollow.jar");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            zip.putNextEntry(new ZipEntry("io/tickwire/Endpoint.class"));
            zip.putNextEntry(new ZipEntry("io/tickwire/tools/Main.class"));
        }

        bench("-w flood -p tickwire+baseline --repeats 1", "--baseline=" + jar, "--report=" + directory);

        assertThat(output.toString()).contains("flood_tickwire+baseline_1 failed: Truncated class file");
    }

    @Test
    void shouldFailWhenATrialDoes(@TempDir Path directory) {
        assertThat(bench("-w flood -p tcp --repeats 1 --jvm-flag=-Xmx1k --report", directory.toString()))
                .isEqualTo(1);
        assertThat(output.toString()).contains("flood_tcp_1 failed", "1 of the trials failed");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "-w sprint | unknown workload 'sprint'",
                "-p enet | unknown peer 'enet'",
                "-p tickwire+turbo | unknown option 'turbo'",
                "-p tickwire+windowBlocks=1 | windowBlocks",
                "-p kcp+thread | peer kcp takes only the options [sleep]",
                "-w flood -p quic+thread | quic+thread does not take part in flood",
                "-w idle -p tcp | tcp does not take part in idle",
                "-w flood -p tickwire+baseline | tickwire+baseline needs --baseline",
                "--baseline pom.xml | pom.xml is not a jar",
                "--repeats 0 | --repeats 0 must be"
            })
    void shouldNameWhatIsWrong(String arguments, String cause) {
        assertThat(bench(arguments)).isEqualTo(2);
        assertThat(output.toString()).contains(cause);
    }
}
