package io.tickwire.gateway;

import io.netty.buffer.ByteBuf;
import io.tickwire.internal.host.Carriage;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** One player's stay, from the proof of their address on. It is the same for each carrier, which a subclass adds. */
abstract class PlayerSession {
    /** What Ethernet holds. A server's larger MTU probes must fail, or it would settle on a size that is cut up. */
    static final int MAX_DATAGRAM_BYTES = 1472;

    final InetSocketAddress address;
    final Carriage carriage;
    final Quotas.Share share;
    final Sessions sessions;
    final GatewayCounters counters;

    private @Nullable Backend backend;
    private Backend.@Nullable Link link;
    private long playerSpokeNs;
    private long serverSpokeNs;
    private boolean closed;

    PlayerSession(Sessions sessions, Quotas.Share share, InetSocketAddress address, Carriage carriage) {
        this.sessions = sessions;
        this.share = share;
        this.address = address;
        this.carriage = carriage;
        counters = sessions.counters;
        playerSpokeNs = sessions.nowNs();
    }

    /** Sends a datagram, which stays the caller's, and tells whether it went. If not, it has counted why. */
    abstract boolean write(ByteBuf datagram);

    abstract void disconnect();

    /** Returns the bytes that wait for the player here. */
    long queuedBytes() {
        return 0;
    }

    void onOverRate() {}

    final void attach(Backend backend) {
        this.backend = backend;
        link = backend.open(this);
        playerSpokeNs = sessions.nowNs();
        serverSpokeNs = playerSpokeNs;
        counters.increment(
                switch (carriage) {
                    case UDP -> GatewayCount.OPENED_UDP;
                    case WEBTRANSPORT -> GatewayCount.OPENED_WEBTRANSPORT;
                    case WEBSOCKET -> GatewayCount.OPENED_WEBSOCKET;
                });
    }

    final @Nullable Backend backend() {
        return backend;
    }

    /** Charges anything that the player sent, and tells whether it is within the rates. */
    final boolean charge(int bytes) {
        if (sessions.quotas.charge(share, bytes, sessions.nowNs())) {
            return true;
        }
        counters.increment(GatewayCount.DROPPED_RATE);
        onOverRate();
        return false;
    }

    /** Passes on a datagram, which stays the caller's. */
    final void toServer(ByteBuf datagram) {
        int bytes = datagram.readableBytes();
        if (closed || !charge(bytes)) {
            return;
        }
        if (link == null || bytes == 0) {
            counters.increment(GatewayCount.DROPPED_MALFORMED);
        } else if (bytes > MAX_DATAGRAM_BYTES) {
            counters.increment(GatewayCount.DROPPED_TOO_LARGE);
        } else {
            playerSpokeNs = sessions.nowNs();
            counters.increment(GatewayCount.DATAGRAMS_UP);
            counters.add(GatewayCount.BYTES_UP, bytes);
            link.send(datagram);
        }
    }

    /** Passes on a datagram, which stays the caller's. */
    final void toPlayer(ByteBuf datagram) {
        int bytes = datagram.readableBytes();
        if (bytes > MAX_DATAGRAM_BYTES) {
            counters.increment(GatewayCount.DROPPED_TOO_LARGE);
        } else if (!closed && write(datagram)) {
            serverSpokeNs = sessions.nowNs();
            counters.increment(GatewayCount.DATAGRAMS_DOWN);
            counters.add(GatewayCount.BYTES_DOWN, bytes);
        }
    }

    /** A server that never answers ends the session too, so only its players can hold a place. */
    void onSweep(long nowNs) {
        if (link == null) {
            if (nowNs - playerSpokeNs > sessions.handshakeTimeoutNs) {
                close(GatewayCount.CLOSED_HANDSHAKE_TIMEOUT);
            }
        } else if (nowNs - quietSinceNs() > sessions.idleTimeoutNs) {
            close(GatewayCount.CLOSED_IDLE);
        }
    }

    final long quietSinceNs() {
        return Math.min(playerSpokeNs, serverSpokeNs);
    }

    final long playerSpokeNs() {
        return playerSpokeNs;
    }

    final void close(GatewayCount reason) {
        if (!closed) {
            counters.increment(reason);
            close();
        }
    }

    final void close() {
        if (!closed) {
            closed = true;
            sessions.remove(this);
            if (link != null) {
                link.close();
            }
            disconnect();
        }
    }

    final boolean isClosed() {
        return closed;
    }
}
