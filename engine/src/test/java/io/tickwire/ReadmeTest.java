package io.tickwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.DatagramSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
    private static final Pattern SAMPLE = Pattern.compile("```java\n(.*?public class (\\w+).*?)```", Pattern.DOTALL);
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    Path directory;

    @Test
    void theEchoSampleCompilesAndRunsWithNoJvmFlag() throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-cp", CLASS_PATH));
        for (var sample : SAMPLE.matcher(Files.readString(Path.of("../README.md")))
                .results()
                .toList()) {
            arguments.add(Files.writeString(directory.resolve(sample.group(2) + ".java"), sample.group(1))
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();

        String port = freePort();
        Process server = java("EchoServer", port);
        try {
            Process client = java("EchoClient", firstLine(server), port);
            assertThat(firstLine(client)).isEqualTo("hello");
            assertThat(client.waitFor()).isZero();
        } finally {
            server.destroyForcibly();
        }
    }

    private static String freePort() throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0)) {
            return String.valueOf(socket.getLocalPort());
        }
    }

    private Process java(String... command) throws IOException {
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
