package io.tickwire.netty;

import io.tickwire.Connection;
import java.util.concurrent.CompletableFuture;

/**
 * Ends the connection of a channel that has closed. The engine would give up on a peer that reads nothing for
 * {@code closeTimeout}, where a kernel is patient. So the engine is told only once the peer has what was written.
 */
final class Departure {
    /** How long a peer that is heard may put off reading. A silent one is ended sooner, by {@code idleTimeout}. */
    private static final int PATIENCE_SECONDS = 60;

    private final Receipts receipts;
    private final CompletableFuture<Void> hurried = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    Departure(Receipts receipts) {
        this.receipts = receipts;
    }

    /**
     * Returns what completes when the connection has ended.
     *
     * @param reset whether to discard what is undelivered, as TCP's RST does
     */
    @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
    CompletableFuture<Void> begin(Connection connection, String reason, boolean reset) {
        if (reset) {
            connection.kick(0, reason);
        } else {
            receipts.whenSettledOrStuck(PATIENCE_SECONDS).runAfterEither(hurried, () -> connection.close(reason));
        }
        return ended;
    }

    /** Leaves the peer only the engine's {@code closeTimeout}, and returns what completes at the end. */
    CompletableFuture<Void> hurry() {
        hurried.complete(null);
        return ended;
    }

    /** Returns what completes when the peer has all that was written, or the connection has ended. */
    CompletableFuture<Void> whenDelivered() {
        return receipts.whenSettled();
    }

    void onEnded() {
        receipts.onEnded();
        ended.complete(null);
    }
}
