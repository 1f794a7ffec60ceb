package io.tickwire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds docs/limits.md to the code. */
class LimitsPageTest {
    private static final Path PAGE = Path.of("../docs/limits.md");
    private static final Path SOURCES = Path.of("src/main/java");
    private static final Pattern AMOUNT = Pattern.compile("(\\d+(?:,\\d{3})*)(?: (\\p{L}+))?");
    private static final Pattern HEAP_SHARE = Pattern.compile("1/(\\d+) of the heap");

    /** In bytes or nanoseconds. */
    private static final Map<String, Long> UNITS = Map.of(
            "KiB",
            1L << 10,
            "MiB",
            1L << 20,
            "GiB",
            1L << 30,
            "TiB",
            1L << 40,
            "µs",
            1_000L,
            "ms",
            1_000_000L,
            "s",
            1_000_000_000L,
            "h",
            Duration.ofHours(1).toNanos(),
            "day",
            Duration.ofDays(1).toNanos());

    /** Searches the sources, so that a new class of settings is found too. */
    static List<Setting<?>> settings() throws IOException, ReflectiveOperationException {
        List<Setting<?>> settings = new ArrayList<>();
        try (Stream<Path> files = Files.walk(SOURCES)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                String name = SOURCES.relativize(file).toString().replaceAll("[/\\\\]", ".");
                if (!name.contains(".internal.") && Files.readString(file).contains("Define.")) {
                    for (Field field : Class.forName(name.replace(".java", "")).getFields()) {
                        if (field.get(null) instanceof Setting<?> setting) {
                            settings.add(setting);
                        }
                    }
                }
            }
        }
        return settings;
    }

    @ParameterizedTest
    @MethodSource("settings")
    <T> void shouldGiveTheDefaultAndTheRange(Setting<T> setting) throws IOException {
        List<String> rows = Files.readAllLines(PAGE).stream()
                .filter(line -> line.startsWith("| `" + setting.name() + "` |"))
                .toList();
        assertThat(rows).as("rows for %s", setting).hasSize(1);
        String[] cells = rows.get(0).split(" *\\| *", -1);
        T value = setting.defaultValue();

        if (value instanceof Number || value instanceof Duration) {
            assertThat(like(value, defaultIn(cells[2]))).isEqualTo(value);
            String[] ends = cells[3].split(" to ", -1);
            checkEdge(setting, amount(ends[0]), -1);
            if (ends.length > 1) {
                checkEdge(setting, amount(ends[1]), 1);
            }
        } else {
            boolean empty = List.of("", List.of(), Optional.empty()).contains(value);
            assertThat(cells[2].replace("`", "")).isEqualTo(empty ? "none" : value.toString());
        }
    }

    private static <T> void checkEdge(Setting<T> setting, long edge, int outward) {
        setting.check(like(setting.defaultValue(), edge));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> setting.check(like(setting.defaultValue(), edge + outward)));
    }

    private static long defaultIn(String cell) {
        if (cell.endsWith("on Linux, else 0") && !System.getProperty("os.name").equals("Linux")) {
            return 0;
        }
        Matcher share = HEAP_SHARE.matcher(cell);
        return share.find()
                ? Math.min(amount(cell), Runtime.getRuntime().maxMemory() / Long.parseLong(share.group(1)))
                : amount(cell);
    }

    private static long amount(String text) {
        Matcher amount = AMOUNT.matcher(text);
        assertThat(amount.find()).as("a number in '%s'", text).isTrue();
        return Long.parseLong(amount.group(1).replace(",", ""))
                * (amount.group(2) == null ? 1 : UNITS.get(amount.group(2)));
    }

    @SuppressWarnings("unchecked") // The result has the example's class.
    private static <T> T like(T example, long amount) {
        if (example instanceof Duration) {
            return (T) Duration.ofNanos(amount);
        }
        return example instanceof Long ? (T) Long.valueOf(amount) : (T) Integer.valueOf(Math.toIntExact(amount));
    }
}
