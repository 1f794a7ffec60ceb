package io.tickwire.fuzz;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Jvms;
import io.tickwire.codec.session.AckFrame;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.NakFrame;
import io.tickwire.codec.session.RepeatFrame;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class RoguePeerTest {
    private static final int ORDERED = 0;
    private static final int UNRELIABLE = 2;

    private final Stage stage = new Stage(UnaryOperator.identity());
    private final Rogue rogue = new Rogue(stage, 0);

    @Test
    void shouldDropAcksAndNaksForDataNeverSent() {
        rogue.send(out -> AckFrame.writeLight(out, 0, 1));
        rogue.send(out -> AckFrame.write(out, 0, 0, 1000, 0, 1));
        rogue.send(out -> {
            NakFrame.putRange(out, 0, 0, 0, 65_535);
            return NakFrame.write(out, 0, 1);
        });
        stage.sim.runFor(ofMillis(10));

        assertThat(stage.counter("dropped_invalid_frame")).isEqualTo(3);
        stage.checkSurvived();
    }

    @Test
    void shouldDropARepeatThatHasNoBlockBeforeIt() {
        rogue.send(out -> RepeatFrame.writeHeader(out, 0, 1, 1) + 1);
        stage.sim.runFor(ofMillis(10));

        assertThat(stage.counter("dropped_invalid_frame")).isEqualTo(1);
        stage.checkSurvived();
    }

    @Test
    void shouldWalkItsWindowForOneNakOfADatagramOnly() {
        rogue.send(out -> NakFrame.write(out, NakFrame.write(out, NakFrame.write(out, 0, 0), 0), 0));
        stage.sim.runFor(ofMillis(10));

        assertThat(stage.counter("dropped_invalid_frame")).isEqualTo(2);
    }

    @Test
    void shouldReportGapsThatAreNeverFilledLessAndLessOften() {
        rogue.sendData(Frames.BLOCK, DataFrame.WHOLE, ORDERED, 1, 1, 1);
        stage.sim.runFor(ofSeconds(9));

        assertThat(stage.counter("naks_sent")).isBetween(10L, 60L);
    }

    @Test
    void shouldGiveUpUnreliableFragmentsThatNeverEnd() {
        for (int i = 0; i < 20; i++) {
            rogue.sendData(Frames.UNRELIABLE, DataFrame.FIRST, UNRELIABLE, 1000, i * 30_000L, 0);
        }
        stage.sim.runFor(ofMillis(10));
        assertThat(stage.server.memoryInUseBytes()).isBetween(1L, 2000L);
        for (int i = 0; i < 8; i++) {
            rogue.send(out -> Frames.writePing(out, 0));
            stage.sim.runFor(ofMillis(500));
        }

        assertThat(stage.server.memoryInUseBytes()).isZero();
    }

    @Test
    void shouldHoldItsLimitsUnderASmallHeap() throws Exception {
        assertThat(Jvms.run(List.of("-Xmx64m", "-XX:TieredStopAtLevel=1"), SmallHeap.class.getName()))
                .contains("survived");
    }
}
