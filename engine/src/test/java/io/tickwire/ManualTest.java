package io.tickwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks the links into and within the manual. The tools module checks its listings, since it sees more of the API. */
class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final Set<String> NOT_SOURCES =
            Set.of(".git", "target", "node_modules", "dist", "build", "obj", "bin");
    private static final Pattern FENCED = Pattern.compile("(?ms)^ *```.*?^ *```");
    private static final Pattern CODE = Pattern.compile("`[^`\n]*`");
    private static final Pattern HEADING = Pattern.compile("(?m)^#{1,6} +(.*?) *$");
    private static final Pattern LINK = Pattern.compile("]\\(([^)#:]*)(?:#([^)]*))?\\)");
    private static final Pattern MENTION = Pattern.compile("(?<![\\w-])(docs/[\\w-]+\\.md)(?:#([\\w-]+))?");

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : filesIn(ROOT)) {
            if (page.toString().endsWith(".md")) {
                for (MatchResult link : links(page)) {
                    Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                    if (!exists(target, link.group(2))) {
                        broken.add(ROOT.relativize(page) + ": " + link.group().substring(1));
                    }
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void everyPageThatASourceNamesExists() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path file : filesIn(ROOT)) {
            String text = new String(Files.readAllBytes(file), UTF_8);
            for (MatchResult mention : MENTION.matcher(text).results().toList()) {
                if (!exists(ROOT.resolve(mention.group(1)), mention.group(2))) {
                    broken.add(ROOT.relativize(file) + ": " + mention.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        String readme = Files.readString(ROOT.resolve("README.md"));
        String table = readme.substring(readme.indexOf("\n## Manual"));

        assertThat(filesIn(ROOT.resolve("docs")))
                .map(file -> file.getFileName().toString())
                .filteredOn(name -> name.endsWith(".md") && !table.contains("](docs/" + name + ")"))
                .isEmpty();
    }

    @Test
    void shouldNameHeadingsAsGitHubDoes() {
        assertThat(anchors("# The peer's `a_b`\n## C and C#, [too](x)\n## Keys\n### Keys\n```sh\n# comment\n```\n"))
                .containsExactlyInAnyOrder("the-peers-a_b", "c-and-c-too", "keys", "keys-1");
    }

    private static List<MatchResult> links(Path page) throws IOException {
        String prose = FENCED.matcher(Files.readString(page)).replaceAll("");
        return LINK.matcher(CODE.matcher(prose).replaceAll("")).results().toList();
    }

    private static boolean exists(Path target, String anchor) throws IOException {
        return Files.exists(target)
                && (anchor == null || anchors(Files.readString(target)).contains(anchor));
    }

    private static Set<String> anchors(String page) {
        Set<String> anchors = new HashSet<>();
        HEADING.matcher(FENCED.matcher(page).replaceAll("")).results().forEach(heading -> {
            String slug = heading.group(1)
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("]\\([^)]*\\)|[^\\p{L}\\p{N} _-]", "")
                    .replace(' ', '-');
            String anchor = slug;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = slug + "-" + repeat;
            }
        });
        return anchors;
    }

    /** Does not ask git, because CI also builds copies that have no repository. */
    private static List<Path> filesIn(Path directory) throws IOException {
        List<Path> files = new ArrayList<>();
        try (Stream<Path> entries = Files.list(directory)) {
            for (Path entry : entries.sorted().toList()) {
                if (Files.isRegularFile(entry)) {
                    files.add(entry);
                } else if (Files.isDirectory(entry)
                        && !NOT_SOURCES.contains(entry.getFileName().toString())) {
                    files.addAll(filesIn(entry));
                }
            }
        }
        return files;
    }
}
