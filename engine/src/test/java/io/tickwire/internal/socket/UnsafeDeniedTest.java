package io.tickwire.internal.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.Jvms;
import io.tickwire.Sockets.Path;
import java.util.List;
import org.agrona.DirectBuffer;
import org.junit.jupiter.api.Test;

class UnsafeDeniedTest {
    @Test
    void shouldRunWithAgronaTwoAndOtherwiseNameTheFlag() throws Exception {
        assumeTrue(Runtime.version().feature() >= 23, "this JDK cannot deny Unsafe");
        boolean agronaTwo = DirectBuffer.class.getResource("UnsafeApi.class") != null;
        String output = Jvms.run(List.of("--sun-misc-unsafe-memory-access=deny"), Game.class.getName());
        assertThat(output).contains(agronaTwo ? "played" : "run java with --sun-misc-unsafe-memory-access=allow");
    }

    static final class Game {
        private Game() {}

        public static void main(String[] args) {
            try {
                for (Path path : Paths.available()) {
                    try (Match match = new Match(Echoes.onCaller(path), Echoes.onCaller(path), 2)) {
                        match.play(3);
                    }
                }
                System.out.println("played");
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
