package io.tickwire;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.internal.support.Define;
import java.time.Duration;

/** Settings for timeouts. */
public final class Timing {
    private static final Duration MIN = ofMillis(10);
    private static final Duration MAX = Duration.ofDays(1);

    /** How long a handshake may take, the server's decision included. */
    public static final Setting<Duration> CONNECT_TIMEOUT = Define.range("connectTimeout", ofSeconds(10), MIN, MAX);

    /** How long a peer may be silent, or its data stuck, before the connection ends. */
    public static final Setting<Duration> IDLE_TIMEOUT = Define.range("idleTimeout", ofSeconds(10), MIN, MAX);

    /** How long a connection may be quiet before the peer is pinged. It must be below the idle timeout. */
    public static final Setting<Duration> KEEP_ALIVE = Define.range("keepAlive", ofMillis(1800), MIN, MAX);

    /** How long a close waits while no queued message gets through. A drain has its own deadline instead. */
    public static final Setting<Duration> CLOSE_TIMEOUT =
            Define.range("closeTimeout", ofSeconds(5), Duration.ZERO, MAX);

    /**
     * How long a channel above priority 0 may stay unread at the peer, keep a message queued or stay back-pressured,
     * before that peer is closed. Zero is for ever.
     */
    public static final Setting<Duration> SLOW_PEER_TIMEOUT =
            Define.range("slowPeerTimeout", Duration.ZERO, Duration.ZERO, MAX);

    private Timing() {}
}
