package io.tickwire.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.internal.security.keys.TextForm;
import java.io.Console;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/** A command's output and its stop signal. Every line is made safe, so text from a peer may be passed as it is. */
public final class Terminal {
    private static final String ERASE_LINE = "\r\033[K";
    private static final Duration STOP_GRACE = Duration.ofSeconds(8);

    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean interactive;
    private volatile boolean watchesForStop;
    private volatile boolean stopRequested;
    private volatile Duration stopGrace = STOP_GRACE;
    private boolean showsProgress;

    public Terminal(PrintWriter out, PrintWriter err, boolean interactive) {
        this.out = out;
        this.err = err;
        this.interactive = interactive;
    }

    static Terminal system() {
        return new Terminal(
                new PrintWriter(System.out, true, UTF_8), new PrintWriter(System.err, true, UTF_8), isTty());
    }

    private static boolean isTty() {
        Optional<Console> console = Optional.ofNullable(System.console());
        try {
            // JDK 22 to 24 have a console even when redirected, and this method to tell.
            return console.isPresent()
                    && (Boolean) Console.class.getMethod("isTerminal").invoke(console.get());
        } catch (ReflectiveOperationException e) {
            return true;
        }
    }

    /** Returns the text with control characters, line breaks and direction overrides spelled out as escapes. */
    public static String safe(String text) {
        StringBuilder safe = new StringBuilder();
        text.codePoints().forEach(c -> {
            if (c == '\n') {
                safe.append("\\n");
            } else if (isUnsafe(c)) {
                safe.append(String.format(c <= 0xFF ? "\\x%02x" : "\\u%04x", c));
            } else {
                safe.appendCodePoint(c);
            }
        });
        return safe.toString();
    }

    private static boolean isUnsafe(int c) {
        boolean separatesOrOverrides = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
        return Character.isISOControl(c) || separatesOrOverrides || Character.getType(c) == Character.SURROGATE;
    }

    /** Prints one line of results. */
    public void println(String line) {
        print(out, line);
    }

    /** Formats and prints one line of results, the same in every locale. */
    @SuppressWarnings("AnnotateFormatMethod")
    public void line(String format, Object... arguments) {
        println(String.format(Locale.ROOT, format, arguments));
    }

    public void warn(String message) {
        print(err, "warning: " + TextForm.redact(message));
    }

    /** Prints the cause of a failure. It often quotes an argument, so a key or ticket in it is left out. */
    public void error(String message) {
        print(err, "tickwire: " + TextForm.redact(message));
    }

    /** Shows a status on standard error: in place on a terminal, and as a plain line otherwise. */
    public synchronized void progress(String status) {
        if (interactive) {
            err.print(ERASE_LINE + safe(status));
            err.flush();
            showsProgress = true;
        } else {
            print(err, status);
        }
    }

    private synchronized void print(PrintWriter writer, String line) {
        if (showsProgress) {
            err.print(ERASE_LINE);
            err.flush();
            showsProgress = false;
        }
        writer.println(safe(line));
        writer.flush();
    }

    /** Tells whether a person is watching, so that progress may be redrawn often. */
    public boolean isInteractive() {
        return interactive;
    }

    /** Tells whether Ctrl-C or SIGTERM came. A job that has asked once gets a few seconds to finish. */
    public boolean stopRequested() {
        if (!watchesForStop) {
            watchesForStop = true;
        }
        return stopRequested;
    }

    /** Gives a job that winds down slowly this much more time after Ctrl-C or SIGTERM. */
    public void extendStopGrace(Duration extra) {
        stopGrace = STOP_GRACE.plus(extra);
    }

    Duration stopGrace() {
        return stopGrace;
    }

    /** Asks the job to stop, from any thread, and tells whether the job is one that will notice. */
    public boolean requestStop() {
        stopRequested = true;
        return watchesForStop;
    }

    PrintWriter out() {
        return out;
    }

    PrintWriter err() {
        return err;
    }
}
