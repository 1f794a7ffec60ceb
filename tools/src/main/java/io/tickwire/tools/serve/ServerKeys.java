package io.tickwire.tools.serve;

import io.tickwire.Endpoint;
import io.tickwire.tools.cli.Terminal;
import picocli.CommandLine.Option;

/** How {@code serve} proves who it is, and whom it lets in. */
final class ServerKeys implements ServeFeature {
    @Option(names = "--plaintext", description = "Speak without encryption. Clients must do the same.")
    private boolean plaintext;

    @Override
    public void configure(Endpoint.Builder builder, Terminal terminal) {
        if (plaintext) {
            builder.plaintext();
        }
    }
}
