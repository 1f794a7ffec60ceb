package io.tickwire.tools.release;

import static io.tickwire.tools.release.ReleasedFiles.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.tickwire.load.Load;
import io.tickwire.release.ApiListing;
import io.tickwire.release.Release;
import io.tickwire.tools.Main;
import io.tickwire.tools.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReleasedToolsTest {
    @TempDir
    Path directory;

    @Test
    void shouldKeepTheLoadApi() throws Exception {
        Release.assertKeeps("api.txt", ApiListing.ofModuleWith(Load.class));
    }

    @Test
    void shouldKeepTheCommandsAndFlags() throws IOException {
        Release.assertKeeps("flags.txt", FlagListing.of(Main.class));
    }

    @Test
    void shouldKeepTheNamesThatSetTakes() throws IOException {
        String refusalWithEveryName =
                Shell.run("serve --bind 127.0.0.1:0 --set unknown=1").err();

        Release.assertKeeps("settings.txt", Set.copyOf(List.of(refusalWithEveryName.split("\\W+"))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "spreadsheet"})
    void shouldReadAProfileAlike(String profile) throws IOException {
        loadAndCompareWith(profile, "--profile=" + Release.fixture(profile + ".csv"));
    }

    @Test
    void shouldRunTheSameEchoByDefault() throws IOException {
        loadAndCompareWith("echo");
    }

    @ParameterizedTest
    @CsvSource({"wire.pcap, counter=1 encrypted", "decrypted.pcap, message bytes=16"})
    void shouldDecodeACapture(String name, String expected) {
        Shell decode = Shell.run("decode", Release.fixture(name));

        assertThat(decode.status()).as("%s", decode).isZero();
        assertThat(decode.err()).isEmpty();
        assertThat(decode.out()).contains(expected).doesNotContain("unknown", "malformed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "spreadsheet", "echo"})
    void shouldOpenAReportWithEveryMessageAndNoneOfTheWarmUp(String profile) throws IOException {
        String data = ReleasedFiles.openReport(profile + "-report", directory);

        JsonObject flows = json(Release.fixture(profile + ".json")).getAsJsonObject("flows");
        assertThat(flows.asMap())
                .isNotEmpty()
                .allSatisfy((name, flow) -> assertThat(data)
                        .contains("-report: %s\",\"%s\""
                                .formatted(name, flow.getAsJsonObject().get("received"))));
    }

    /** Fails unless a new run has the flows of one of the release's, and writes all of its keys and files. */
    private void loadAndCompareWith(String run, String... options) throws IOException {
        Path results = directory.resolve("load.json");
        try (Shell serve = Shell.start("serve --bind 127.0.0.1:0")) {
            Stream<String> common = Stream.of(serve.address(), "--json=" + results, "--report=" + directory);
            Shell load = Shell.run(
                    "load --duration 400ms --quiet",
                    Stream.concat(common, Stream.of(options)).toArray());
            assertThat(load.status()).as("%s", load).isZero();
        }

        assertThat(flowsOf(directory)).isNotEmpty().isEqualTo(flowsOf(Release.fixture(run + "-report")));
        ReleasedFiles.assertKeepsKeys(run + ".json", results);
        ReleasedFiles.assertKeepsKeys(run + "-report/run.json", directory.resolve("run.json"));
        assertThat(directory.toFile().list())
                .contains(Release.fixture(run + "-report").toFile().list());
    }

    /** Returns the mode, rate and sizes of each flow, as a run understood them. */
    private static List<String> flowsOf(Path report) throws IOException {
        return json(report.resolve("run.json")).getAsJsonObject("settings").entrySet().stream()
                .map(Object::toString)
                .filter(setting -> setting.startsWith("flow "))
                .toList();
    }
}
