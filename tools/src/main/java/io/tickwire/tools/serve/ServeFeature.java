package io.tickwire.tools.serve;

import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.tools.cli.Terminal;
import java.io.IOException;

/**
 * A picocli mixin that adds something to {@code serve}. Every method is called on the thread that polls, whether or not
 * the feature's options were given.
 */
public interface ServeFeature {
    /** Changes the endpoint before it listens. */
    default void configure(Endpoint.Builder builder, Terminal terminal) throws IOException {}

    /** Starts on the listening endpoint. Returns {@code next}, or a {@link ForwardingHandler} around it. */
    default Handler start(Endpoint endpoint, Handler next, Terminal terminal) throws IOException {
        return next;
    }

    /** Runs after each poll, which is at least ten times a second. */
    default void afterPoll() {}

    /** Frees what {@link #configure} and {@link #start} took, even if they failed or never ran. */
    default void stop() {}
}
