package io.tickwire.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MicroRunTest {
    @TempDir
    Path directory;

    private MicroRun run(double ns, double errorNs, double garbageBytes) throws IOException {
        String json = """
                [{"benchmark": "io.tickwire.perf.micro.PoolBenchmark.take", "params": {"blocks": "8"},
                  "primaryMetric": {"score": %s, "scoreError": %s, "scoreUnit": "ns/op"},
                  "secondaryMetrics": {"gc.alloc.rate.norm": {"score": %s}}}]
                """.formatted(ns, errorNs, garbageBytes);
        return MicroRun.read(Files.writeString(directory.resolve("run.json"), json));
    }

    @ParameterizedTest
    @CsvSource({"100,1,0.01,false", "50,1,0,false", "150,1,0,true", "150,60,0,false", "100,1,16,true"})
    void shouldCallARunWorseOnlyBeyondTheNoise(double ns, double errorNs, double garbageBytes, boolean worse)
            throws IOException {
        assertThat(run(ns, errorNs, garbageBytes).worseThan(run(100, 1, 0)))
                .isEqualTo(worse ? List.of("Pool.take blocks=8") : List.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{}", "[{}]", "[1", "\u00ff"})
    void shouldRefuseAFileOfAnotherKind(String text) throws IOException {
        Path file = Files.writeString(directory.resolve("other.json"), text);
        assertThatThrownBy(() -> MicroRun.read(file)).hasMessageContaining("other.json is not a run saved by");
    }
}
