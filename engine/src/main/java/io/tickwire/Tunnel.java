package io.tickwire;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.support.Require;
import java.net.InetSocketAddress;

/**
 * A gateway that a server dials out to, for {@link Sockets#TUNNELS}. See docs/gateway.md.
 *
 * @param relay the UDP port that the gateway keeps for this server, which is also the one that players dial; an
 *     unresolved address is looked up again whenever the gateway falls silent
 */
public record Tunnel(InetSocketAddress relay, TunnelKey key) {
    /** Throws {@link IllegalArgumentException} for port 0. */
    public Tunnel {
        Require.between("relay port", relay.getPort(), 1, 0xFFFF);
        requireNonNull(key, "key");
    }
}
