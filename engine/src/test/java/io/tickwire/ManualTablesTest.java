package io.tickwire;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Define;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the manual's tables of counters and settings to their declarations, and rewrites them on request. */
class ManualTablesTest {
    private static final String REWRITE = "mvn -q -Dquick test -pl engine -am -Dtest=ManualTablesTest -Drewrite";
    private static final Path DOCS = Path.of("../docs");
    private static final Path SOURCES = Path.of("src/main/java");
    private static final String COUNTERS_HEAD = "| Counter | Counts |\n|---|---|\n";
    private static final String SETTINGS_HEAD = "| Setting | Default | Range | Meaning |\n|---|---|---|---|\n";
    private static final Pattern DECLARATION =
            Pattern.compile("(?s)/\\*\\*((?:(?!\\*/).)*)\\*/[\\s\\w]*Setting<[^=]*> (\\w+) =");
    private static final Pattern PAGE = Pattern.compile("docs/(([\\w-]+)\\.md(?:#([\\w-]+))?)");
    private static final Pattern HEAP_SHARE = Pattern.compile("1/(\\d+) of the heap");

    /** The public classes that define settings. The sources are searched, so that a new one is found too. */
    static List<Path> settingSources() throws IOException {
        List<Path> sources = new ArrayList<>();
        try (Stream<Path> files = Files.walk(SOURCES)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (!className(file).contains(".internal.")
                        && Files.readString(file).contains("Define.")) {
                    sources.add(file);
                }
            }
        }
        return sources;
    }

    static Stream<String> counterHeadings() {
        return Stream.of(Count.values()).map(ManualTablesTest::headingOf).distinct();
    }

    private static String headingOf(Count count) {
        return switch (count.key.split("_", -1)[0]) {
            case "connections", "connects", "migrations", "paths", "websocket", "tunnel", "tunnels" -> "Connections";
            case "handshake", "joins", "restart" -> "Joining";
            case "dropped" -> "Dropped input";
            case "callback", "capture", "claims", "internal" -> "Faults";
            case "socket" -> "Sockets";
            case "transfer", "transfers" -> "Transfers";
            case "unconnected", "discovery" -> "Unconnected messages";
            default -> "Traffic";
        };
    }

    @ParameterizedTest
    @MethodSource("counterHeadings")
    void theOperationsPageListsTheCounters(String heading) throws IOException {
        String rows = Stream.of(Count.values())
                .filter(count -> headingOf(count).equals(heading))
                .map(count -> row("`" + count.key + "`", count.help.replaceAll("\\b[A-Z][A-Z_]{5,}\\b", "`$0`")))
                .collect(joining());
        checkTable("operations.md", "### " + heading + "\n", COUNTERS_HEAD, rows);
    }

    @ParameterizedTest
    @MethodSource("settingSources")
    void theLimitsPageListsTheSettings(Path source) throws IOException, ReflectiveOperationException {
        Class<?> group = Class.forName(className(source));
        StringBuilder rows = new StringBuilder();
        for (MatchResult declaration :
                DECLARATION.matcher(Files.readString(source)).results().toList()) {
            rows.append(
                    row((Define.Checked<?>) group.getField(declaration.group(2)).get(null), declaration.group(1)));
        }
        assertThat(rows.toString().lines())
                .as("the settings of %s that have Javadoc", group)
                .hasSameSizeAs(Stream.of(group.getFields())
                        .filter(field -> field.getType() == Setting.class)
                        .toList());
        checkTable("limits.md", ": `" + group.getSimpleName() + "`\n", SETTINGS_HEAD, rows.toString());
    }

    /** Checks the first table with this head after the heading. */
    private static void checkTable(String page, String heading, String head, String rows) throws IOException {
        String text = Files.readString(DOCS.resolve(page)).replace("\r", "");
        Matcher table = Pattern.compile(Pattern.quote(heading) + "(?s:.*?)" + Pattern.quote(head) + "((?:\\|.*\n)*)")
                .matcher(text);
        assertThat(table.find())
                .as("%s has '%s' and then a table like %s", page, heading, head)
                .isTrue();
        if (Boolean.getBoolean("rewrite")) {
            Files.writeString(
                    DOCS.resolve(page), text.substring(0, table.start(1)) + rows + text.substring(table.end(1)));
        } else {
            assertThat(table.group(1))
                    .as("a table in %s; to update it, run: %s", page, REWRITE)
                    .isEqualTo(rows);
        }
    }

    /** A row has the Javadoc's first paragraph, whose last sentence may state the default. */
    private static String row(Define.Checked<?> setting, String javadoc) {
        String[] help = markdown(javadoc.split("<p>", 2)[0]).split(" The default is ", 2);
        String defaultValue = format(setting, setting.defaultValue());
        if (help.length == 2) {
            checkStatedDefault(setting, help[1]);
            defaultValue = help[1].replaceAll("\\.$", "");
        }
        return row("`" + setting.name() + "`", defaultValue, range(setting), help[0]);
    }

    private static void checkStatedDefault(Define.Checked<?> setting, String stated) {
        String actual = format(setting, setting.defaultValue());
        Matcher share = HEAP_SHARE.matcher(stated);
        boolean isShare = share.find()
                && ((Number) setting.defaultValue()).longValue()
                        == Runtime.getRuntime().maxMemory() / Long.parseLong(share.group(1));
        assertThat(isShare || stated.startsWith(actual) || stated.endsWith(" " + actual + "."))
                .as("%s defaults to %s, and its Javadoc says %s", setting, actual, stated)
                .isTrue();
    }

    private static String range(Define.Checked<?> setting) {
        List<String> bounds =
                setting.bounds().stream().map(bound -> format(setting, bound)).toList();
        boolean zeroBesides =
                setting.defaultValue().equals(0) && !setting.bounds().contains(0);
        return switch (bounds.size()) {
            case 0 -> "";
            case 1 -> "a power of two from " + bounds.get(0);
            default -> (zeroBesides ? "0, or " : "") + String.join(" to ", bounds);
        };
    }

    private static String format(Setting<?> setting, Object value) {
        if (value instanceof Duration time) {
            return time.isZero()
                    ? "0"
                    : scaled(time.toNanos() / 1000, List.of("µs", "ms", "s", "h", "day"), 1000, 1000, 3600, 24);
        } else if (value instanceof Number number) {
            long amount = number.longValue();
            if (amount == 1 && setting.name().contains("Bytes")) {
                return "1 byte";
            }
            return setting.name().contains("Bytes") && Long.bitCount(amount) == 1
                    ? scaled(amount, List.of("", "KiB", "MiB", "GiB", "TiB"), 1024, 1024, 1024, 1024)
                    : scaled(amount, List.of(""));
        }
        return List.of("", List.of(), Optional.empty()).contains(value) ? "none" : "`" + value + "`";
    }

    /** Words an amount in the largest unit that divides it. Each step is the size of the next unit. */
    private static String scaled(long amount, List<String> units, int... steps) {
        int unit = 0;
        while (unit < steps.length && amount % steps[unit] == 0) {
            amount /= steps[unit++];
        }
        return String.format(Locale.ROOT, "%,d %s", amount, units.get(unit)).strip();
    }

    private static String markdown(String javadoc) {
        String text = javadoc.replaceAll("(\\s*\\n\\s*\\*?)+\\s*", " ")
                .replaceAll("\\{@(?:code|link) (?:[\\w.]*#)?([^}]*)}", "`$1`")
                .strip();
        return PAGE.matcher(text).replaceAll(page -> {
            String subject = page.group(page.group(3) == null ? 2 : 3);
            return "[" + subject.replace('-', ' ') + "]($1)";
        });
    }

    private static String row(String... cells) {
        return Stream.of(cells).collect(joining(" | ", "| ", " |\n")).replace("|  |", "| |");
    }

    private static String className(Path source) {
        return SOURCES.relativize(source).toString().replace(".java", "").replaceAll("[/\\\\]", ".");
    }
}
