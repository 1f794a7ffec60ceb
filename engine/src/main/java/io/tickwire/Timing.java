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
     * How long connecting may take before it ends as {@code CONNECT_TIMED_OUT}. A server refuses a join that its
     * application leaves unanswered for this long.
     *
     * <p>The time covers all the addresses of a host name.
     */
    public static final Setting<Duration> CONNECT_TIMEOUT = Define.range("connectTimeout", ofSeconds(10), MIN, MAX);

    /**
     * How long a peer may be silent before the connection ends as {@code TIMED_OUT}. Reliable data that is stuck for
     * twice this time ends it as {@code STALLED}.
     *
     * <p>It also ends as {@code STALLED} if the path drops large datagrams for this long, and the peer cannot take them
     * in pieces.
     */
    public static final Setting<Duration> IDLE_TIMEOUT = Define.range("idleTimeout", ofSeconds(10), MIN, MAX);

    /**
     * How long a connection may be quiet before the peer is pinged. It must be below {@code idleTimeout}.
     *
     * <p>The time used is at most a third of the peer's idle timeout, or on UDT at least 1 s.
     */
    public static final Setting<Duration> KEEP_ALIVE = Define.range("keepAlive", ofMillis(1800), MIN, MAX);

    /**
     * How long a close waits while no queued message gets through. A drain has its own deadline instead.
     *
     * <p>The connection then ends, with {@code unconfirmedData()} if reliable data is left.
     */
    public static final Setting<Duration> CLOSE_TIMEOUT =
            Define.range("closeTimeout", ofSeconds(5), Duration.ZERO, MAX);

    /**
     * How long a peer may hold up a channel above priority 0 before it is closed as {@code TOO_SLOW}, or 0 for no
     * limit.
     *
     * <p>A channel is held up while the peer leaves it unread, while one message stays queued, or while it stays
     * back-pressured.
     */
    public static final Setting<Duration> SLOW_PEER_TIMEOUT =
            Define.range("slowPeerTimeout", Duration.ZERO, Duration.ZERO, MAX);

    private Timing() {}
}
