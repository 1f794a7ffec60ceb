package io.tickwire.tools.cli;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.internal.security.keys.TextForm;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Runs a {@link Job} and turns its outcome into an exit status and at most one line of error. A {@link Failure} carries
 * its own status, an {@link IllegalArgumentException} is a bad setting, and anything else is a failed job.
 */
public final class Cli {
    public static final int OK = 0;
    public static final int FAILED = 1;
    public static final int BAD_USAGE = 2;

    private static final int KILLED_BY_SIGNAL = 128;

    private Cli() {}

    /** Runs a command on the real terminal, and ends the process. Ctrl-C lets the job finish tidily. */
    public static void exit(Object root, String... args) {
        System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "%4$s: %5$s%n");
        Terminal terminal = Terminal.system();
        CompletableFuture<Integer> status = new CompletableFuture<>();
        StopSignals.handle(signal -> System.exit(
                status.isDone() || terminal.requestStop()
                        ? status.completeOnTimeout(FAILED, terminal.stopGrace().toSeconds(), SECONDS)
                                .join()
                        : KILLED_BY_SIGNAL + signal));
        status.complete(run(root, terminal, args));
        System.exit(status.join());
    }

    /** Runs a command and returns its exit status. */
    public static int run(Object root, Terminal terminal, String... args) {
        CommandLine parser = new CommandLine(root)
                .registerConverter(Duration.class, Units::duration)
                .registerConverter(InetSocketAddress.class, Addresses::parse)
                .registerConverter(Path.class, Cli::path)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setOut(terminal.out())
                .setErr(terminal.err());
        try {
            ParseResult parsed = parser.parseArgs(args);
            if (CommandLine.printHelpIfRequested(parsed)) {
                return OK;
            }
            List<CommandLine> commands = parsed.asCommandLineList();
            if (commands.get(commands.size() - 1).getCommand() instanceof Job job) {
                job.run(terminal);
                return OK;
            }
            parser.usage(terminal.err());
            return BAD_USAGE;
        } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError e) {
            terminal.error(describe(e));
            if (Boolean.getBoolean("tickwire.trace")) {
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                terminal.err().print(TextForm.redact(trace.toString()));
            }
            return statusOf(e);
        } finally {
            terminal.out().flush();
            terminal.err().flush();
        }
    }

    private static Path path(String text) {
        try {
            return TextForm.requireFileName(Path.of(text));
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    private static int statusOf(Throwable error) {
        if (error instanceof Failure failure) {
            return failure.status();
        }
        return error instanceof ParameterException || error instanceof IllegalArgumentException ? BAD_USAGE : FAILED;
    }

    /** Puts an exception into words. The JDK's file errors name only the path, so this adds what was wrong with it. */
    public static String describe(Throwable error) {
        String message = error.getMessage();
        if (error instanceof ParameterException usage) {
            return describeUsage(usage);
        } else if (error instanceof UncheckedIOException e
                && String.valueOf(e.getCause()).equals(message)) {
            return describe(requireNonNull(e.getCause()));
        } else if (error instanceof FileSystemException e && e.getReason() == null) {
            return message + ": " + fileProblem(e);
        } else if (error instanceof OutOfMemoryError) {
            return "out of memory (" + message + "): raise -Xmx in JAVA_OPTS";
        }
        return message == null ? error.toString() : message;
    }

    private static String describeUsage(ParameterException error) {
        String hint = "see '" + error.getCommandLine().getCommandSpec().qualifiedName() + " --help'";
        if (error instanceof UnmatchedArgumentException e && !e.getSuggestions().isEmpty()) {
            hint = "did you mean " + e.getSuggestions().get(0) + "?";
        }
        String cause = String.valueOf(error.getMessage())
                .replaceFirst("^Error: ", "")
                .replaceFirst("^Invalid value for positional parameter .*?\\): ", "")
                .replaceFirst("^Invalid value for option '(.*?)'.*?: ", "$1: ")
                .replaceFirst("^Unmatched (arguments?) (at|from) index \\d+: ", "unexpected $1 ")
                .replaceFirst("^Value for option option '(.*?)'", "$1")
                .replaceFirst("is not an? (int|long)$", "is not a whole number in range");
        return cause + " (" + hint + ")";
    }

    private static String fileProblem(FileSystemException error) {
        if (error instanceof NoSuchFileException) {
            return "no such file or directory";
        } else if (error instanceof AccessDeniedException) {
            return "permission denied";
        } else if (error instanceof FileAlreadyExistsException) {
            return "a file of that name exists";
        }
        return error instanceof NotDirectoryException
                ? "not a directory"
                : error.getClass().getSimpleName();
    }

    /** Reads the version from the jar's manifest. */
    public static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Cli.class.getPackage().getImplementationVersion();
            return new String[] {"tickwire " + Objects.requireNonNullElse(version, "(unpackaged)")};
        }
    }
}
