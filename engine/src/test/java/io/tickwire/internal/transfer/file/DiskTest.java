package io.tickwire.internal.transfer.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.tickwire.transfer.SharedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskTest {
    @Test
    void shouldRunOtherTasksBetweenTheSlicesOfALongHash(@TempDir Path directory) throws IOException {
        SharedFile large = SharedFile.hash(Files.write(directory.resolve("large"), new byte[4 << 20]));
        Queue<Runnable> executor = new ArrayDeque<>();
        DiskQueue disk = new DiskQueue(executor::add, 1 << 20, () -> {}, (message, cause) -> {}, error -> fail(error));
        SegmentSink sink =
                disk.sink(new Download(large.path(), large.size(), large.sha256(), false, false), new DiskShare());
        sink.start(1);
        List<Boolean> storedWhenOtherTaskRan = new ArrayList<>();
        disk.submit(() -> storedWhenOtherTaskRan.add(sink.isStored()));
        executor.remove().run();
        assertThat(storedWhenOtherTaskRan).containsExactly(false);
        assertThat(sink.isStored()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"CON", "nul.txt", "com1 .dat", "c:boot", "map:stream", "map.", "map ", "PROGRA~1"})
    void shouldRefuseWindowsAliasesOnlyOnWindows(String name) {
        assertThat(FileNames.isPlain(name, true)).isFalse();
        assertThat(FileNames.isPlain(name, false)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"console.log", ".env", "a..b", "my map (1).bin", "карта"})
    void shouldTakeOrdinaryNamesEverywhere(String name) {
        assertThat(FileNames.isPlain(name, true)).isTrue();
    }
}
