package io.tickwire.netty;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.Connection;
import java.util.concurrent.CompletableFuture;

/**
 * Ends the connection of a channel that has closed. The engine would give up on a peer that reads nothing for
 * {@code closeTimeout}, where a kernel is patient. So the engine is told only once the peer has what was written.
 */
final class Departure {
    /** How long a peer that is heard may put off reading. A silent one is ended sooner, by {@code idleTimeout}. */
    private static final int PATIENCE_SECONDS = 60;
    /** How long an open channel whose data does not move may hold up the JVM's exit. */
    private static final int EXIT_PATIENCE_SECONDS = 5;

    private final Receipts receipts;
    private final CompletableFuture<Void> hurried = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final LoopBinding loop;
    private volatile boolean begun;

    Departure(Receipts receipts, LoopBinding loop) {
        this.receipts = receipts;
        this.loop = loop;
    }

    /**
     * Starts to end the connection, and returns what the future of the close waits for.
     *
     * @param lingerSeconds as SO_LINGER, where 0 discards what is undelivered
     * @param portReleased is complete unless this was the last channel on a server's port
     * @param exiting whether the JVM may be gone as soon as the future completes
     */
    @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
    CompletableFuture<Void> begin(
            Connection connection,
            String reason,
            int lingerSeconds,
            CompletableFuture<Void> portReleased,
            boolean exiting) {
        begun = true;
        if (lingerSeconds == 0) {
            connection.kick(0, reason);
        } else {
            receipts.whenSettledOrStuck(PATIENCE_SECONDS).runAfterEither(hurried, () -> connection.close(reason));
        }
        CompletableFuture<Void> through = CompletableFuture.allOf(ended, portReleased);
        loop.delayShutdown(through, this::hurry);
        if (exiting) {
            hurry();
            return through;
        }
        return lingerSeconds > 0 ? through.copy().completeOnTimeout(null, lingerSeconds, SECONDS) : portReleased;
    }

    /** Returns what completes when the peer has what was written, and knows of the close if there was one. */
    CompletableFuture<Void> whenSafeToExit() {
        if (begun) {
            return hurry();
        }
        CompletableFuture<Void> delivered = receipts.whenSettledOrStuck(EXIT_PATIENCE_SECONDS);
        return delivered.thenCompose(unused -> begun ? hurry() : delivered);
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
