package io.tickwire.udt;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run of udt-peer.cpp, which is compiled on first use. */
final class Libudt implements AutoCloseable {
    private static final Path SOURCE = Path.of("src/test/cpp/udt-peer.cpp");
    private static final Path PROGRAM = Path.of("target/udt-peer");

    private final Process process;
    private final BufferedReader output;

    private Libudt(List<String> command) throws IOException {
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        output = process.inputReader();
    }

    /** Builds the peer. Without libudt it skips the calling tests, or fails them if they are required. */
    static void build() throws IOException, InterruptedException {
        if (Files.exists(PROGRAM)
                && Files.getLastModifiedTime(PROGRAM).compareTo(Files.getLastModifiedTime(SOURCE)) > 0) {
            return;
        }
        String failure;
        try (Libudt compiler =
                new Libudt(List.of("g++", SOURCE.toString(), "-o", PROGRAM.toString(), "-ludt", "-pthread"))) {
            failure = compiler.output.lines().collect(Collectors.joining("\n"));
            if (compiler.process.waitFor() == 0) {
                return;
            }
        } catch (IOException noCompiler) {
            failure = noCompiler.getMessage();
        }
        String message = "the tests against libudt need g++ and libudt-dev: " + failure;
        if (Boolean.getBoolean("tickwire.requireUdt")) {
            throw new AssertionError(message);
        }
        System.err.println("Skipped: " + message);
        abort(message);
    }

    static Libudt start(Udt.Mode mode, Object... arguments) throws IOException {
        return new Libudt(Stream.concat(Stream.of(PROGRAM, mode.name().toLowerCase(Locale.ROOT)), Stream.of(arguments))
                .map(Object::toString)
                .toList());
    }

    InetSocketAddress listeningAddress() throws IOException {
        return new InetSocketAddress("127.0.0.1", Integer.parseInt(readLine().replace("listening on ", "")));
    }

    String readLine() throws IOException {
        return output.readLine();
    }

    boolean hasExited() {
        return !process.isAlive();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
