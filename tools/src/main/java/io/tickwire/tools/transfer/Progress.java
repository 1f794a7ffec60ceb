package io.tickwire.tools.transfer;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.Units;
import java.time.Duration;
import java.util.Locale;

/** Shows how far a long job is: a bar that is redrawn on a terminal, and a plain line each second elsewhere. */
final class Progress {
    private static final int BAR_WIDTH = 20;
    private static final long REDRAW_NS = MILLISECONDS.toNanos(100);
    private static final long LINE_NS = SECONDS.toNanos(1);

    /** About how far back the rate looks. */
    private static final double SMOOTHING_SECONDS = 3;

    private final Terminal terminal;
    private final String verb;
    private final long totalBytes;
    private long shownNs;
    private long shownBytes;

    // Both decay alike, so their ratio is the recent rate from the first update on.
    private double recentBytes;
    private double recentSeconds;

    Progress(Terminal terminal, String verb, long totalBytes, long nowNs) {
        this.terminal = terminal;
        this.verb = verb;
        this.totalBytes = totalBytes;
        shownNs = nowNs;
    }

    /** Skipped bytes count as done, but not toward the rate. */
    void update(long doneBytes, long skippedBytes, long nowNs) {
        if (nowNs - shownNs < (terminal.isInteractive() ? REDRAW_NS : LINE_NS)) {
            return;
        }
        double seconds = (nowNs - shownNs) / 1e9;
        double kept = Math.exp(-seconds / SMOOTHING_SECONDS);
        recentBytes = recentBytes * kept + Math.max(0, doneBytes - Math.max(shownBytes, skippedBytes));
        recentSeconds = recentSeconds * kept + seconds;
        shownNs = nowNs;
        shownBytes = doneBytes;

        double share = totalBytes == 0 ? 1 : (double) doneBytes / totalBytes;
        long bytesPerSecond = (long) (recentBytes / recentSeconds);
        terminal.progress(String.format(
                Locale.ROOT,
                "%s %s%d%% of %s, %s/s, %s",
                verb,
                terminal.isInteractive() ? bar(share) : "",
                (int) (share * 100),
                Units.showBytes(totalBytes),
                Units.showBytes(bytesPerSecond),
                timeLeft(totalBytes - doneBytes, bytesPerSecond)));
    }

    private static String bar(double share) {
        int filled = (int) (Math.min(1, share) * BAR_WIDTH);
        return "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] ";
    }

    private static String timeLeft(long bytes, long bytesPerSecond) {
        if (bytes <= 0) {
            return "finishing";
        }
        if (bytesPerSecond == 0) {
            return "waiting";
        }
        Duration left = ofSeconds((bytes + bytesPerSecond - 1) / bytesPerSecond);
        return left.toHours() > 0
                ? String.format(
                        Locale.ROOT, "%d:%02d:%02d left", left.toHours(), left.toMinutesPart(), left.toSecondsPart())
                : String.format(Locale.ROOT, "%d:%02d left", left.toMinutes(), left.toSecondsPart());
    }
}
