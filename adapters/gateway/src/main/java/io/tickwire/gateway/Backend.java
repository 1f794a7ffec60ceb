package io.tickwire.gateway;

import io.netty.buffer.ByteBuf;

/** A game server, as the gateway reaches it. */
interface Backend {
    /** Tells whether the server can be reached, as far as the gateway knows. */
    boolean isPresent();

    /** Opens one player's way to the server, whose answers go to {@link PlayerSession#toPlayer}. */
    Link open(PlayerSession player);

    default void close() {}

    /** One player's way to the server. */
    interface Link {
        /** Sends a datagram, which stays the caller's, before the gateway's thread next sleeps. */
        void send(ByteBuf datagram);

        void close();
    }
}
