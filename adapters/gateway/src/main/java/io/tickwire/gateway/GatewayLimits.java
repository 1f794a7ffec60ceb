package io.tickwire.gateway;

import io.tickwire.Setting;
import io.tickwire.internal.support.Define;
import java.time.Duration;

/** A gateway's bounds, for {@link Gateway.Builder#set}. An address is an IPv4 address or an IPv6 /64. */
public final class GatewayLimits {
    /** The most players at once, with those still in a TLS handshake. */
    public static final Setting<Integer> MAX_SESSIONS = Define.range("maxSessions", 10_000, 1, 1 << 20);

    /** The same as {@code maxSessions}, for one address. */
    public static final Setting<Integer> MAX_SESSIONS_PER_ADDRESS =
            Define.range("maxSessionsPerAddress", 256, 1, 1 << 20);

    /** The most new sessions in a second. */
    public static final Setting<Integer> SESSIONS_PER_SECOND = Define.range("sessionsPerSecond", 1000, 1, 1 << 20);

    /** The same as {@code sessionsPerSecond}, for one address. */
    public static final Setting<Integer> SESSIONS_PER_SECOND_PER_ADDRESS =
            Define.range("sessionsPerSecondPerAddress", 100, 1, 1 << 20);

    /** The most that players may send in a second. Each datagram counts 256 bytes more, for the work that it makes. */
    public static final Setting<Long> BYTES_PER_SECOND = Define.range("bytesPerSecond", 256L << 20, 1L << 12, 1L << 40);

    /** The same as {@code bytesPerSecond}, for one address. */
    public static final Setting<Long> BYTES_PER_SECOND_PER_ADDRESS =
            Define.range("bytesPerSecondPerAddress", 16L << 20, 1L << 12, 1L << 40);

    /** The most that may wait for all WebSockets together. Beyond it, the session with the longest queue is closed. */
    public static final Setting<Long> QUEUE_BYTES = Define.range("queueBytes", 128L << 20, 1L << 14, 1L << 40);

    /** The same as {@code queueBytes}, for one address. */
    public static final Setting<Long> QUEUE_BYTES_PER_ADDRESS =
            Define.range("queueBytesPerAddress", 8L << 20, 1L << 14, 1L << 40);

    /** How long a new connection has to finish TLS and ask for a server. */
    public static final Setting<Duration> HANDSHAKE_TIMEOUT =
            Define.range("handshakeTimeout", Duration.ofSeconds(10), Duration.ofMillis(100), Duration.ofMinutes(1));

    /** How long a session lasts while its player or its server sends nothing. Keep it above the game's own. */
    public static final Setting<Duration> IDLE_TIMEOUT =
            Define.range("idleTimeout", Duration.ofSeconds(60), Duration.ofMillis(100), Duration.ofHours(1));

    private GatewayLimits() {}
}
