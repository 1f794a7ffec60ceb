package io.tickwire.perf.rig;

import io.tickwire.perf.peer.Peer;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How to start a JVM. */
public record Jvm(Path home, List<String> flags, String classPath) {
    /** What every peer gets, and all that Tickwire does. The heap is touched, so that no run pays for growing it. */
    private static final List<String> COMMON_FLAGS = List.of(
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:+UseSerialGC",
            "-Xms384m",
            "-Xmn256m",
            "-Xmx1g",
            "-XX:+AlwaysPreTouch",
            "-XX:+UseTransparentHugePages",
            "-XX:-UsePerfData");

    /** Returns the JVM that runs this code. */
    public static Jvm current() {
        return new Jvm(
                Path.of(System.getProperty("java.home")),
                ManagementFactory.getRuntimeMXBean().getInputArguments(),
                System.getProperty("java.class.path"));
    }

    /** Returns the JVM for a peer: its own libraries come first, and it has the flags that its manual advises. */
    public static Jvm forPeer(Peer peer, Path home, Path peerLibraries, List<String> extraFlags) {
        List<String> flags = new ArrayList<>(COMMON_FLAGS);
        flags.addAll(
                switch (peer.transport()) {
                    case AERON ->
                        List.of(
                                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                                "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
                                "-Dagrona.disable.bounds.checks=true");
                    case QUIC, KCP ->
                        List.of(
                                "--enable-native-access=ALL-UNNAMED",
                                "-Dsun.misc.unsafe.memory.access=allow",
                                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                                "-Dio.netty.tryReflectionSetAccessible=true",
                                "-Dio.netty.noUnsafe=false",
                                "-Dio.netty.leakDetection.level=disabled",
                                "-Dio.netty.buffer.checkAccessible=false",
                                "-Dio.netty.buffer.checkBounds=false");
                    case TICKWIRE, BARE, TCP -> List.of();
                });
        flags.addAll(extraFlags);
        String own = peerLibraries.resolve(peer.transport().label()) + File.separator + "*";
        return new Jvm(home, flags, own + File.pathSeparator + current().classPath);
    }

    /** Returns this JVM with classes that take the place of any others of their names. */
    public Jvm withFirst(String classes) {
        return new Jvm(home, flags, classes + File.pathSeparator + classPath);
    }

    ProcessBuilder command(Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(home.resolve("bin").resolve("java").toString());
        command.addAll(flags);
        command.addAll(List.of("-cp", classPath, main.getName()));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }
}
