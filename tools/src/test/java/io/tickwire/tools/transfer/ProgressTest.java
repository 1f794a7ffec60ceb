package io.tickwire.tools.transfer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.tools.cli.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ProgressTest {
    private static final long MIB = 1 << 20;

    private final StringWriter err = new StringWriter();

    @Test
    void shouldRedrawABarWithRateAndTimeLeftOnATerminal() {
        progress(true).update(25 * MIB, 0, SECONDS.toNanos(25));
        assertThat(err).hasToString("\r\033[Ksending [#####---------------] 25% of 100.0 MiB, 1.0 MiB/s, 1:15 left");
    }

    @Test
    void shouldPrintAPlainLineEachSecondElsewhereAndLeaveResumedBytesOutOfTheRate() {
        Progress progress = progress(false);
        progress.update(50 * MIB, 50 * MIB, MILLISECONDS.toNanos(500));
        progress.update(60 * MIB, 50 * MIB, MILLISECONDS.toNanos(1000));
        assertThat(err.toString().lines()).containsExactly("sending 60% of 100.0 MiB, 10.0 MiB/s, 0:04 left");
    }

    private Progress progress(boolean interactive) {
        var terminal = new Terminal(new PrintWriter(new StringWriter()), new PrintWriter(err), interactive);
        return new Progress(terminal, "sending", 100 * MIB, 0);
    }
}
