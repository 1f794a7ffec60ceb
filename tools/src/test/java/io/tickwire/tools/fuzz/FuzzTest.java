package io.tickwire.tools.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.HexFormat;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FuzzTest {
    @ParameterizedTest
    @EnumSource
    void shouldSurviveRandomInputs(Fuzz.Target target) {
        SplittableRandom random = new SplittableRandom(1);
        for (int length = 0; length < 400; length += 10) {
            byte[] input = new byte[length];
            random.nextBytes(input);
            assertThatCode(() -> target.body.accept(input))
                    .as(HexFormat.of().formatHex(input))
                    .doesNotThrowAnyException();
        }
    }
}
