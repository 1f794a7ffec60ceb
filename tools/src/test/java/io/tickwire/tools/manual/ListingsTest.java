package io.tickwire.tools.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checks the Java listings of the manual against the API. A page becomes one class, and each listing is members of it
 * or the body of a method. A listing may use variables and methods that stand for the reader's own code.
 */
class ListingsTest {
    private static final Path DOCS = Path.of("../docs");
    private static final Set<String> TESTED_ELSEWHERE = Set.of("tutorial.md", "netty.md");
    private static final Pattern LISTING = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern IMPORT = Pattern.compile("(?m)^import .*\n");
    private static final Pattern READERS_OWN_NAME = Pattern.compile("[a-z]\\w*|[A-Z_]+");
    private static final String IMPORTS = """
            import static java.nio.charset.StandardCharsets.*;
            import static java.time.Duration.*;
            import static org.junit.jupiter.api.Assertions.*;
            import io.tickwire.*;
            import io.tickwire.gateway.*;
            import io.tickwire.load.*;
            import io.tickwire.sim.*;
            import io.tickwire.transfer.*;
            import io.tickwire.udt.*;
            import io.tickwire.unconnected.*;
            import java.io.*;
            import java.net.*;
            import java.nio.*;
            import java.nio.channels.ByteChannel;
            import java.nio.file.*;
            import java.time.*;
            import java.util.*;
            import java.util.concurrent.*;
            import java.util.concurrent.locks.*;
            import java.util.function.*;
            import org.agrona.*;
            import org.junit.jupiter.api.Test;
            """;

    /** The compiler checks no call on a name that it does not know, so the usual names have their types here. */
    private static final String CONTEXT = """
            class Context {
                static Endpoint server, client, endpoint;
                static Connection connection;
                static Protocol GAME, protocol;
                static Channel CHAT;
                static Key key;
                static TokenIssuer issuer;
                static Ticket ticket;
                static InetSocketAddress address, broadcast;
                static Path keyFile, mapPath, downloads;
                static SimHost home;
                static int MAP;
                static byte[] bytes, query, status;
                static ByteBuffer mapBytes;
                static class Game { static Protocol PROTOCOL; static Channel INPUT, SNAPSHOT; }
            }
            """;

    @TempDir
    Path directory;

    static List<String> pages() throws IOException {
        try (Stream<Path> files = Files.list(DOCS)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".md") && !TESTED_ELSEWHERE.contains(name))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void theListingsFitTheApi(String page) throws IOException {
        assertThat(mistakes(Files.readString(DOCS.resolve(page)))).as(page).isEmpty();
    }

    @Test
    void shouldTellAMistakeFromTheReadersOwnCode() throws IOException {
        assertThat(mistakes("```java\nworld.load(MAP_NAME); show(server.counters());\n```"))
                .isEmpty();
        for (String wrong : List.of("server.flash();", "Endpoints.builder(GAME);", "int i = Limits.NONE;", "int i")) {
            assertThat(mistakes("```java\n" + wrong + "\n```")).as(wrong).isNotEmpty();
        }
    }

    private List<String> mistakes(String page) throws IOException {
        StringBuilder imports = new StringBuilder(IMPORTS);
        StringBuilder members = new StringBuilder();
        for (MatchResult match : LISTING.matcher(page).results().toList()) {
            IMPORT.matcher(match.group(1)).results().forEach(line -> imports.append(line.group()));
            String code = IMPORT.matcher(match.group(1)).replaceAll("");
            if (code.contains("TickwireMetrics")) {
                continue; // Micrometer is not on this module's class path.
            }
            boolean isMembers = errors("class Page {\n" + code + "}", false).isEmpty();
            members.append(isMembers ? code : "void at" + match.start() + "() throws Exception {\n" + code + "}\n");
        }
        if (members.isEmpty()) {
            return List.of();
        }
        return errors(imports + CONTEXT + "class Page extends Context {\n" + members + "}", true);
    }

    private List<String> errors(String source, boolean checkTypes) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
            JavacTask task = (JavacTask) compiler.getTask(
                    null,
                    files,
                    found,
                    List.of("-proc:none", "-cp", System.getProperty("java.class.path")),
                    null,
                    files.getJavaFileObjects(Files.writeString(directory.resolve("Page.java"), source)));
            task.parse();
            if (checkTypes) {
                task.analyze();
            }
        }
        List<String> errors = new ArrayList<>();
        for (Diagnostic<?> error : found.getDiagnostics()) {
            if (error.getKind() == Diagnostic.Kind.ERROR && !isReadersOwnName(error, source)) {
                String line = source.lines().toList().get((int) error.getLineNumber() - 1);
                errors.add(error.getMessage(Locale.ROOT) + " in: " + line.strip());
            }
        }
        return errors;
    }

    private static boolean isReadersOwnName(Diagnostic<?> error, String source) {
        return error.getCode().startsWith("compiler.err.cant.resolve")
                && READERS_OWN_NAME
                        .matcher(source.substring((int) error.getStartPosition(), (int) error.getEndPosition()))
                        .matches();
    }
}
