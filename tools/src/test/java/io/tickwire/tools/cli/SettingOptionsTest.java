package io.tickwire.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SettingOptionsTest {
    @Test
    void knowsEverySettingOfTheManual() throws IOException {
        List<String> listed = Pattern.compile("(?m)^\\| `(\\w+)` \\|")
                .matcher(Files.readString(Path.of("../docs/limits.md")))
                .results()
                .map(row -> row.group(1))
                .toList();
        assertThat(SettingOptions.known()).containsOnlyKeys(listed);
    }
}
