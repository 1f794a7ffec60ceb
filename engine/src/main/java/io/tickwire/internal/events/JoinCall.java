package io.tickwire.internal.events;

import io.tickwire.CloseReason;
import io.tickwire.JoinRequest;

/** A join request as the engine passes it to a handler. */
public interface JoinCall extends JoinRequest {
    /** Ends the connection, if the handler accepted it and then threw. */
    void onHandlerFailed(CloseReason failure);

    /** Tells whether the client still waits for an answer. */
    boolean isWaiting();
}
