package io.tickwire.tools.serve;

import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Key;
import io.tickwire.Security;
import io.tickwire.TokenIssuer;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How {@code serve} proves who it is, and whom it lets in. */
final class ServerKeys implements ServeFeature {
    @Option(
            names = "--key",
            paramLabel = "FILE",
            description =
                    "The server's private key, which is made if the file is missing. Default: a new key for this run.")
    private @Nullable Path keyFile;

    @Option(
            names = "--issuer",
            paramLabel = "KEY|FILE",
            description = "Admit only clients with a token signed by this public key. May be repeated.")
    private List<String> issuers = new ArrayList<>();

    @Option(names = "--server-name", paramLabel = "NAME", description = "The name that tokens for this server carry.")
    private @Nullable String serverName;

    @Option(names = "--spent-tokens", paramLabel = "FILE", description = "Remember spent tokens here across restarts.")
    private @Nullable Path spentTokens;

    @Option(names = "--plaintext", description = "Speak without encryption. Clients must do the same.")
    private boolean plaintext;

    private Key.@Nullable Public publicKey;

    @Override
    public void configure(Endpoint.Builder builder, Terminal terminal) {
        if (plaintext && (keyFile != null || !issuers.isEmpty())) {
            throw Failure.usage("--plaintext cannot go with --key or --issuer");
        }
        if (issuers.isEmpty() && spentTokens != null) {
            throw Failure.usage("--spent-tokens needs --issuer");
        }
        if (issuers.isEmpty() != (serverName == null)) {
            throw Failure.usage("--issuer and --server-name go together");
        }
        if (serverName != null) {
            builder.set(Security.SERVER_NAME, serverName)
                    .set(Security.SPENT_TOKENS_FILE, Optional.ofNullable(spentTokens))
                    .set(
                            Security.TOKEN_ISSUERS,
                            issuers.stream()
                                    .flatMap(issuer ->
                                            TextFiles.valuesOf("--issuer", issuer, TokenIssuer.Public::parse).stream())
                                    .toList());
        }
        if (plaintext) {
            builder.plaintext();
        } else {
            Key key = keyFile == null ? Key.generate() : Key.loadOrCreate(keyFile);
            builder.key(key);
            publicKey = key.publicKey();
        }
    }

    @Override
    public Handler start(Endpoint endpoint, Handler next, Terminal terminal) {
        if (publicKey != null) {
            terminal.println("public key " + publicKey);
        }
        return next;
    }

    boolean isPlaintext() {
        return plaintext;
    }
}
