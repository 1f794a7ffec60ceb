package io.tickwire.tools.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.tickwire.tools.Shell;
import io.tickwire.tools.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rig is believed when it says that nothing went wrong, so it is shown each thing that can. */
class LoadRigTest {
    private static final int MESSAGES = 10;

    @TempDir
    Path directory;

    @Test
    void shouldPassAFaithfulEcho() throws IOException {
        assertFigures(run("", seen -> List.of(seen.get(4))), MESSAGES, 0, 0, 0);
    }

    @Test
    void shouldDetectLoss() throws IOException {
        assertFigures(run("reliable messages missing: 1", seen -> List.of()), MESSAGES - 1, 0, 0, 0);
    }

    @Test
    void shouldDetectADuplicate() throws IOException {
        assertFigures(run("messages duplicated: 1", seen -> List.of(seen.get(4), seen.get(1))), MESSAGES, 1, 0, 0);
    }

    @Test
    void shouldDetectReordering() throws IOException {
        JsonObject json = runWith("messages out of order: 1", seen -> switch (seen.size()) {
            case 4 -> List.of();
            case 5 -> List.of(seen.get(4), seen.get(3));
            default -> List.of(seen.get(seen.size() - 1));
        });

        assertFigures(json, MESSAGES, 0, 1, 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 4, 7, 8, 99})
    void shouldDetectAFlippedBit(int index) throws IOException {
        JsonObject json = run("messages corrupted: 1", seen -> {
            byte[] damaged = seen.get(4).clone();
            damaged[index] ^= 4;
            return List.of(damaged, seen.get(4));
        });

        assertFigures(json, MESSAGES, 0, 0, 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 99, 101})
    void shouldDetectAWrongLength(int length) throws IOException {
        JsonObject json =
                run("messages corrupted: 1", seen -> List.of(Arrays.copyOf(seen.get(4), length), seen.get(4)));

        assertFigures(json, MESSAGES, 0, 0, 1);
    }

    @Test
    void shouldChargeAStallToEveryMessageThatItDelays() throws IOException {
        JsonObject json = runWith("", seen -> seen.size() == MESSAGES ? seen : List.of());

        // The last message is due 45 ms after the first, and 25 ms after the fifth.
        assertThat(json.getAsJsonObject("rttMicros").get("max").getAsLong()).isGreaterThanOrEqualTo(45_000);
        assertThat(json.getAsJsonObject("rttMicros").get("p50").getAsLong()).isGreaterThanOrEqualTo(20_000);
    }

    /** Echoes every message but the fifth. */
    private JsonObject run(String problem, Function<List<byte[]>, List<byte[]>> forTheFifth) throws IOException {
        return runWith(
                problem, seen -> seen.size() == 5 ? forTheFifth.apply(seen) : List.of(seen.get(seen.size() - 1)));
    }

    private JsonObject runWith(String problem, Function<List<byte[]>, List<byte[]>> answers) throws IOException {
        Path json = directory.resolve("load.json");
        String patience = problem.contains("missing") ? "1s" : "30s";
        try (FaultyServer server = new FaultyServer(answers)) {
            Shell load = Shell.run(
                    "load --plaintext --quiet --rate 200 --duration 50ms --patience " + patience + " --json",
                    json,
                    server.address());

            assertThat(load.err().strip()).isEqualTo(problem.isEmpty() ? "" : "tickwire: " + problem);
            assertThat(load.status()).isEqualTo(problem.isEmpty() ? Cli.OK : Cli.FAILED);
        }
        return JsonParser.parseString(Files.readString(json)).getAsJsonObject();
    }

    private static void assertFigures(JsonObject json, int received, int duplicated, int outOfOrder, int corrupted) {
        assertThat(Stream.of("sent", "received", "duplicated", "outOfOrder", "corrupted")
                        .map(name -> json.get(name).getAsInt()))
                .containsExactly(MESSAGES, received, duplicated, outOfOrder, corrupted);
    }
}
