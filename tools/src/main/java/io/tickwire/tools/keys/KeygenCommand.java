package io.tickwire.tools.keys;

import io.tickwire.Key;
import io.tickwire.TokenIssuer;
import io.tickwire.TunnelKey;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes a key. Standard output gets the public key alone, so that it can be piped to a file. */
@Command(name = "keygen", description = "Make a private key file and print its public key.")
public final class KeygenCommand implements Job {
    private static final String ISSUER_MARK = "tw1-issuer-";

    @Parameters(paramLabel = "FILE", description = "The file to create, readable by its owner only.")
    private Path file = Path.of("");

    @Option(names = "--issuer", description = "Make a matchmaker's signing key, not a server's key.")
    private boolean issuer;

    @Option(names = "--tunnel", description = "Make the secret that a server shares with its gateway.")
    private boolean tunnel;

    @Option(names = "--show", description = "Print the public key of a file that exists.")
    private boolean show;

    @Override
    public void run(Terminal terminal) throws IOException {
        if (tunnel && (issuer || show)) {
            throw Failure.usage("--tunnel cannot go with --issuer or --show: its key has no public half");
        } else if (tunnel) {
            TunnelKey.generate().save(file);
            return;
        }
        if (show) {
            issuer = TextFiles.lines(file).stream().anyMatch(line -> line.contains(ISSUER_MARK));
        } else if (issuer) {
            TokenIssuer.generate().save(file);
        } else {
            Key.generate().save(file);
        }
        terminal.println(
                issuer
                        ? TokenIssuer.load(file).publicKey().toString()
                        : Key.load(file).publicKey().toString());
    }
}
