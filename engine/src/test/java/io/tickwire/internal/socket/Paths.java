package io.tickwire.internal.socket;

import io.tickwire.Sockets;
import io.tickwire.internal.support.Foreign;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The socket paths that this platform has. */
final class Paths {
    /** Runs a test once on each. */
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @MethodSource("io.tickwire.internal.socket.Paths#available")
    @interface OnEachPath {}

    private Paths() {}

    static boolean hasLinux() {
        return Foreign.missingRequirement().isEmpty();
    }

    static List<Sockets.Path> available() {
        return hasLinux() ? List.of(Sockets.Path.PORTABLE, Sockets.Path.LINUX) : List.of(Sockets.Path.PORTABLE);
    }
}
