package io.tickwire.internal.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.Endpoint;
import io.tickwire.Jvms;
import io.tickwire.Security;
import io.tickwire.Security.CipherCode;
import io.tickwire.Sockets.Path;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What the engine chooses under each of the JVM's rules for native calls. The conditions do not ask the engine what it
 * can do, since a wrong answer would skip these tests instead of failing them.
 */
@EnabledOnOs(
        value = OS.LINUX,
        architectures = {"amd64", "aarch64"})
@EnabledForJreRange(min = JRE.JAVA_21)
class NativeAccessTest {
    /** The JVM's warning names the flag that silences it. */
    private static final String WARNING = "WARNING: Use --enable-native-access";

    /** Before JDK 24, to enable native access for one module is to deny it to the others. */
    private static final List<String> DENIED = List.of(
            Runtime.version().feature() >= 24 ? "--illegal-native-access=deny" : "--enable-native-access=java.sql");

    @Test
    void shouldTakeTheLinuxPathAndLibcryptoWithNoFlagAndMakeNoGarbage() throws Exception {
        assumeTrue(hasLibcrypto(), "needs libcrypto 3");

        assertThat(Jvms.run(List.of(), Crowd.class.getName())).contains("played on LINUX with LIBCRYPTO", WARNING);
    }

    @Test
    void shouldNotBeWarnedOfWithTheFlag() throws Exception {
        assertThat(play(List.of("--enable-native-access=ALL-UNNAMED"), Path.AUTO, CipherCode.AUTO))
                .contains("played on LINUX")
                .doesNotContain(WARNING);
    }

    @Test
    void shouldNotBeWarnedOfWithThePortablePathAndTheJavaCiphers() throws Exception {
        assertThat(play(List.of(), Path.PORTABLE, CipherCode.JAVA))
                .contains("played on PORTABLE with JAVA")
                .doesNotContain(WARNING);
    }

    @Test
    void shouldFallBackQuietlyWhereNativeAccessIsDenied() throws Exception {
        assertThat(play(DENIED, Path.AUTO, CipherCode.AUTO))
                .contains("played on PORTABLE with JAVA")
                .doesNotContain(WARNING, "libcrypto", "Linux", "Exception");
    }

    @ParameterizedTest
    @CsvSource({"LINUX, AUTO, socketPath=LINUX", "AUTO, LIBCRYPTO, cipherCode=LIBCRYPTO"})
    void shouldNameTheFlagThatAForcedChoiceNeeds(Path path, CipherCode code, String choice) throws Exception {
        assertThat(play(DENIED, path, code))
                .contains("refused: " + choice + " needs native access", "--enable-native-access=ALL-UNNAMED");
    }

    private static String play(List<String> flags, Path path, CipherCode code) throws Exception {
        return Jvms.run(flags, Game.class.getName(), path.name(), code.name());
    }

    private static boolean hasLibcrypto() {
        return Stream.of("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib")
                .anyMatch(directory -> Files.exists(java.nio.file.Path.of(directory, "libcrypto.so.3")));
    }

    private static void report(Endpoint server) {
        System.out.println("played on " + server.socketPath() + " with " + server.cipherCode());
    }

    static final class Game {
        private Game() {}

        public static void main(String[] args) {
            try (Match match = new Match(builder(args), builder(args), 2)) {
                match.play(3);
                report(match.server);
            } catch (IllegalArgumentException e) {
                System.out.println("refused: " + e.getMessage());
            }
        }

        private static Endpoint.Builder builder(String[] args) {
            return Echoes.onCaller(Path.valueOf(args[0])).set(Security.CIPHER_CODE, CipherCode.valueOf(args[1]));
        }
    }

    static final class Crowd {
        private Crowd() {}

        public static void main(String[] args) {
            try (Match match = new Match(Echoes.onCaller(Path.AUTO), Echoes.onCaller(Path.AUTO), 16)) {
                SocketGarbageTest.assertBytesPerDatagram(match, 0);
                report(match.server);
            }
        }
    }
}
