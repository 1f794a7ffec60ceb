package io.tickwire;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.internal.support.Define;
import java.time.Duration;

/** Settings for timeouts. */
public final class Timing {
    private static final Duration MIN = ofMillis(10);
    private static final Duration MAX = Duration.ofDays(1);

    /**
     * How long a handshake may take, with all of a name's addresses, before it ends as {@code CONNECT_TIMED_OUT}. A
     * server refuses a join whose answer takes longer.
     */
    public static final Setting<Duration> CONNECT_TIMEOUT = Define.range("connectTimeout", ofSeconds(10), MIN, MAX);

    /**
     * How long a peer may be silent before the connection ends as {@code TIMED_OUT}. It ends as {@code STALLED} if
     * large datagrams to a peer that takes no pieces vanish for as long, or if reliable data is stuck for twice as
     * long.
     */
    public static final Setting<Duration> IDLE_TIMEOUT = Define.range("idleTimeout", ofSeconds(10), MIN, MAX);

    /**
     * How long a connection may be quiet before the peer is pinged. It must be below {@code idleTimeout}. The time used
     * is at most a third of the peer's idle timeout, or on UDT at least 1 s.
     */
    public static final Setting<Duration> KEEP_ALIVE = Define.range("keepAlive", ofMillis(1800), MIN, MAX);

    /**
     * How long a close waits while no queued message gets through. The connection then ends, with
     * {@code unconfirmedData()} if reliable data is left. A drain has its own deadline instead.
     */
    public static final Setting<Duration> CLOSE_TIMEOUT =
            Define.range("closeTimeout", ofSeconds(5), Duration.ZERO, MAX);

    /**
     * How long a channel above priority 0 may stay unread at the peer, keep a message queued or stay back-pressured,
     * before that peer is closed as {@code TOO_SLOW}. Zero is for ever.
     */
    public static final Setting<Duration> SLOW_PEER_TIMEOUT =
            Define.range("slowPeerTimeout", Duration.ZERO, Duration.ZERO, MAX);

    private Timing() {}
}
