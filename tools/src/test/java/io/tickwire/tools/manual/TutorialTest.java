package io.tickwire.tools.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/tutorial.md: each step's listings are compiled, and its commands must print what the page shows.
 * .ci/packages.sh builds the same project with Maven, and .ci/web.sh plays it in a browser.
 */
class TutorialTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final Pattern COMMAND = Pattern.compile("(?m)^\\$ (?:mvn -q compile && )?(.*)\n((?:[^$`].*\n)*)");
    private static final Set<String> SERVERS = Set.of("java Server", "java Web");
    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(60);

    @TempDir
    Path project;

    private record Program(String command, Process process, Path output, List<String> expected) {
        void awaitLines(List<String> lines) throws IOException, InterruptedException {
            long startNs = System.nanoTime();
            while (process.isAlive()
                    && !Files.readAllLines(output).containsAll(lines)
                    && System.nanoTime() - startNs < PATIENCE_NS) {
                Thread.sleep(10);
            }
            if (!lines.isEmpty()) {
                assertThat(Files.readAllLines(output)).as(command).containsSubsequence(lines);
            }
        }
    }

    @TestFactory
    Stream<DynamicTest> eachStepPrintsWhatThePageShows() throws IOException {
        List<String> steps = Stream.of(pageWithFreePorts().split("\n## "))
                .filter(section -> Character.isDigit(section.charAt(0)))
                .toList();

        assertThat(steps).isNotEmpty();
        return steps.stream()
                .map(step -> DynamicTest.dynamicTest(step.lines().findFirst().orElseThrow(), () -> follow(step)));
    }

    private static String pageWithFreePorts() throws IOException {
        try (DatagramSocket game = new DatagramSocket(0);
                ServerSocket http = new ServerSocket(0)) {
            return Files.readString(Path.of("../docs/tutorial.md"))
                    .replace("7777", String.valueOf(game.getLocalPort()))
                    .replace("8080", String.valueOf(http.getLocalPort()))
                    .replace(", 4433)", ", 0)")
                    .replace("duration(Duration.ofSeconds(5))", "duration(Duration.ofMillis(500))");
        }
    }

    private void follow(String step) throws Exception {
        Tutorial.write(step, project);
        compile();
        List<MatchResult> commands = COMMAND.matcher(step).results().toList();
        assertThat(commands).isNotEmpty();

        List<Program> programs = new ArrayList<>();
        try {
            for (MatchResult command : commands) {
                if (command.group(1).equals("mvn test")) {
                    runTests();
                } else {
                    Program program = start(command.group(1), command.group(2));
                    programs.add(program);
                    awaitPrompt(program);
                }
            }
            for (Program program : programs) {
                program.awaitLines(program.expected());
            }
        } finally {
            for (Program program : programs) {
                program.process().destroyForcibly().waitFor();
            }
        }
    }

    /** Waits as a reader does before the next command: for a server's first line, or another program's end. */
    private static void awaitPrompt(Program program) throws IOException, InterruptedException {
        if (SERVERS.contains(program.command())) {
            program.awaitLines(program.expected().subList(0, 1));
        } else {
            boolean hasEnded = program.process().waitFor(PATIENCE_NS, TimeUnit.NANOSECONDS);
            assertThat(hasEnded && program.process().exitValue() == 0)
                    .as("%s succeeds; it printed %s", program.command(), Files.readString(program.output()))
                    .isTrue();
        }
    }

    private void compile() throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-cp", CLASS_PATH, "-d", project.toString()));
        try (Stream<Path> files = Files.walk(project.resolve("src"))) {
            files.filter(Files::isRegularFile).forEach(file -> arguments.add(file.toString()));
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
    }

    private Program start(String command, String expected) throws IOException {
        assertThat(command).startsWith("java ");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> line = new ArrayList<>(List.of(command.split(" ")));
        line.set(0, java);
        line.addAll(1, List.of("-XX:TieredStopAtLevel=1", "-cp", project + File.pathSeparator + CLASS_PATH));
        Path output = Files.createTempFile(project, "output", ".txt");
        Process process = new ProcessBuilder(line)
                .directory(project.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        return new Program(
                command,
                process,
                output,
                expected.lines().filter(text -> !text.equals("...")).toList());
    }

    private void runTests() throws IOException, ReflectiveOperationException {
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {project.toUri().toURL()}, getClass().getClassLoader())) {
            Constructor<?> constructor = loader.loadClass("BadNetworkTest").getDeclaredConstructor();
            constructor.setAccessible(true);
            List<Method> tests = Stream.of(constructor.getDeclaringClass().getDeclaredMethods())
                    .filter(method -> method.isAnnotationPresent(Test.class))
                    .toList();
            assertThat(tests).hasSize(1);
            tests.get(0).setAccessible(true);
            tests.get(0).invoke(constructor.newInstance());
        }
    }
}
