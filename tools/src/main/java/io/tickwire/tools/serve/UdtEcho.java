package io.tickwire.tools.serve;

import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.udt.Udt;
import picocli.CommandLine.Option;

/** Lets UDT clients in. Their messages and streams are echoed like any others. */
final class UdtEcho implements ServeFeature {
    @Option(names = "--udt", description = "Also echo for UDT 4 clients of both socket types, without encryption.")
    private boolean enabled;

    @Override
    public Handler start(Endpoint endpoint, Handler next, Terminal terminal) {
        if (enabled) {
            try {
                Udt.listen(endpoint);
            } catch (IllegalStateException conflict) {
                throw Failure.usage("--udt: " + conflict.getMessage());
            }
        }
        return next;
    }
}
