package io.tickwire.tools.keys;

import io.tickwire.Key;
import io.tickwire.TokenIssuer;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes a key. Standard output gets the public key alone, so that it can be piped to a file. */
@Command(name = "keygen", description = "Make a private key file and print its public key.")
public final class KeygenCommand implements Job {
    @Parameters(paramLabel = "FILE", description = "The file to create, readable by its owner only.")
    private Path file = Path.of("");

    @Option(names = "--issuer", description = "Make a matchmaker's signing key, not a server's key.")
    private boolean issuer;

    @Option(names = "--show", description = "Print the public key of a file that exists.")
    private boolean show;

    @Override
    public void run(Terminal terminal) {
        if (!show && issuer) {
            TokenIssuer.generate().save(file);
        } else if (!show) {
            Key.generate().save(file);
        }
        terminal.println(
                issuer
                        ? TokenIssuer.load(file).publicKey().toString()
                        : Key.load(file).publicKey().toString());
    }
}
