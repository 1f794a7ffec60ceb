package io.tickwire.tools;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.tools.cli.Cli;
import io.tickwire.tools.cli.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A command that runs inside the test's JVM, on a thread of its own. */
public final class Shell implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 60;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), false);
    private final CompletableFuture<Integer> status;

    private Shell(Object... words) {
        String[] args = Stream.of(words)
                .flatMap(word -> word instanceof Words split ? Stream.of(split.text.split(" +")) : Stream.of(word))
                .map(Object::toString)
                .toArray(String[]::new);
        status = CompletableFuture.supplyAsync(
                () -> Cli.run(new Main(), terminal, args), job -> new Thread(job, "command").start());
    }

    /** Starts a command. {@code line} is split at spaces, and each of {@code more} is one argument. */
    public static Shell start(String line, Object... more) {
        return new Shell(
                Stream.concat(Stream.of(new Words(line)), Stream.of(more)).toArray());
    }

    /** Runs a command to its end. */
    public static Shell run(String line, Object... more) {
        Shell shell = start(line, more);
        shell.status();
        return shell;
    }

    /** Waits for the command to end. */
    public int status() {
        try {
            return status.get(PATIENCE_SECONDS, SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            terminal.requestStop();
            throw new AssertionError("the command did not end: " + this, e);
        }
    }

    /** Waits for a server to be ready, and returns its HOST:PORT. */
    public String address() {
        return await("listening on (\\S+)\\s");
    }

    /** Waits for output that matches, and returns the pattern's group. */
    public String await(String regex) {
        long deadlineNs = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
        while (true) {
            boolean over = status.isDone() || System.nanoTime() - deadlineNs > 0;
            Matcher match = Pattern.compile(regex).matcher(out());
            if (match.find()) {
                return match.group(1);
            } else if (over) {
                throw new AssertionError("no " + regex + " in " + this);
            }
            LockSupport.parkNanos(MILLISECONDS.toNanos(5));
        }
    }

    public String out() {
        return out.toString();
    }

    public String err() {
        return err.toString();
    }

    /** Presses Ctrl-C and waits. */
    @Override
    public void close() {
        terminal.requestStop();
        status();
    }

    @Override
    public String toString() {
        return out() + err();
    }

    private record Words(String text) {}
}
