package io.tickwire.internal.handshake;

import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import org.jspecify.annotations.Nullable;

/** The agent's table of connections, as the server's side of the handshake sees it. Only the agent calls. */
public interface Sessions {
    /** Returns an unused, non-zero connection id, which stays reserved until it is released or its session ends. */
    int reserveId();

    void releaseId(int id);

    /** Returns the number of connections that have not ended, of every wire. */
    int count();

    /** Returns why new clients are refused while the server drains, or null. */
    @Nullable
    String drainReason();

    /** Passes a request to the application's {@link Handler#onJoin}, and refuses it if that throws. */
    void ask(JoinRequest request);

    /** Starts a session. {@code onEnd} runs on the agent when it is gone. */
    void open(Agreement agreement, @Nullable Object attachment, Runnable onEnd);
}
