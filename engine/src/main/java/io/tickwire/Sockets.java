package io.tickwire;

import io.tickwire.internal.support.Define;
import java.time.Duration;
import java.util.List;

/** Settings for the sockets. */
public final class Sockets {
    /** The ways to reach the operating system. */
    public enum Path {
        /** {@link #LINUX} where it works and native access is enabled, else {@link #PORTABLE}. */
        AUTO,
        /** {@code DatagramChannel}. */
        PORTABLE,
        /** Batched system calls through the foreign function API, on Linux with JDK 22 or later. */
        LINUX
    }

    /**
     * Which socket path to use: {@code PORTABLE} or {@code LINUX}. Forcing one that cannot work throws at start-up. See
     * docs/sockets.md.
     */
    public static final Setting<Path> PATH = Define.any("socketPath", Path.AUTO);

    /**
     * The receive buffer asked of the operating system, which may cap it. It holds what arrives during a pause, and the
     * kernel drops the rest.
     */
    public static final Setting<Integer> RECEIVE_BUFFER_BYTES =
            Define.range("receiveBufferBytes", 1 << 22, 1 << 12, 1 << 30);

    /**
     * The send buffer asked of the operating system, which may cap it. A datagram that finds it full is refused and
     * counted, and its reliable data goes later.
     */
    public static final Setting<Integer> SEND_BUFFER_BYTES = Define.range("sendBufferBytes", 1 << 20, 1 << 12, 1 << 30);

    /**
     * How long the agent sleeps at a time under heavy traffic, instead of waking for each datagram, or zero for never.
     * It saves much CPU and adds up to this much delay each way, plus about 100 µs that Linux takes to end a sleep.
     * Elsewhere a short sleep may take milliseconds. The default is 150 µs on Linux, else 0.
     */
    public static final Setting<Duration> NAP = Define.range(
            "nap",
            Duration.ofNanos(System.getProperty("os.name").equals("Linux") ? 150_000 : 0),
            Duration.ZERO,
            Duration.ofMillis(1));

    /** The first byte of this server's connection ids, for a load balancer that routes by it. */
    public static final Setting<Integer> SHARD = Define.range("shard", 0, 0, 255);

    /**
     * The gateways that a server dials out to. Their players reach it even behind a NAT, under their own addresses. See
     * docs/gateway.md#the-tunnel.
     */
    public static final Setting<List<Tunnel>> TUNNELS = Define.any("tunnels", List.of());

    /**
     * The balancers, as addresses or ranges such as {@code 10.0.0.0/8}, that put a header of the PROXY protocol's
     * version 2 on each datagram. See docs/gateway.md#balancers.
     */
    public static final Setting<List<String>> PROXY_PROTOCOL_FROM = Define.any("proxyProtocolFrom", List.of());

    private Sockets() {}
}
