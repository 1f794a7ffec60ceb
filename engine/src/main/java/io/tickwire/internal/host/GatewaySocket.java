package io.tickwire.internal.host;

import java.util.Optional;

/** A client's WebSocket to a gateway. It takes time to open, and loses datagrams until then. */
public interface GatewaySocket extends CarriedSocket {
    /** Returns the way to the server. Its remote address is the gateway's, once the socket is open. */
    Route route();

    boolean isOpen();

    /** Returns why the socket did not open, or has ended. */
    Optional<String> failure();
}
