package io.tickwire.tools.load;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;

/** How the clients reach the server. */
@FunctionalInterface
public interface Dialer {
    /** Starts the connection of a client, numbered from 0. */
    Connection connect(Endpoint endpoint, int client);

    /** Returns the channel of such a connection that carries a flow. */
    default Channel channel(Flow flow) {
        return flow.channel();
    }
}
