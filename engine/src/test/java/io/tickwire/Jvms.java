package io.tickwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Child JVMs on the tests' class path. */
public final class Jvms {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    private Jvms() {}

    /** Starts one whose standard error is merged into its output. */
    public static Process start(List<String> flags, String mainClass, String... args) throws IOException {
        return startOn(CLASS_PATH, flags, mainClass, args);
    }

    private static Process startOn(String classPath, List<String> flags, String mainClass, String... args)
            throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-ea", "-XX:+UseSerialGC"));
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.startsWith("--add-opens"))
                .forEach(command::add);
        command.addAll(flags);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(List.of(args));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    /** Runs one to its end, which must be a success, and returns its output. */
    public static String run(List<String> flags, String mainClass, String... args)
            throws IOException, InterruptedException {
        return runOn(CLASS_PATH, flags, mainClass, args);
    }

    /** Does the same on another class path. */
    public static String runOn(String classPath, List<String> flags, String mainClass, String... args)
            throws IOException, InterruptedException {
        Process process = startOn(classPath, flags, mainClass, args);
        try {
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as("%s", output).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }
}
