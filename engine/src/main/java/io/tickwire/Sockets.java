package io.tickwire;

import io.tickwire.internal.support.Define;
import java.time.Duration;
import java.util.List;

/** Settings for the sockets. */
public final class Sockets {
    /** The ways to reach the operating system. */
    public enum Path {
        /** {@link #LINUX} where it works and the JVM allows native calls, else {@link #PORTABLE}. */
        AUTO,
        /** {@code DatagramChannel}. */
        PORTABLE,
        /** Batched system calls through the foreign function API, on Linux with JDK 21 or later. */
        LINUX
    }

    /**
     * Which socket code to use: {@code PORTABLE} or {@code LINUX}. Forcing one that cannot work throws at start-up. See
     * docs/sockets.md.
     */
    public static final Setting<Path> PATH = Define.any("socketPath", Path.AUTO);

    /**
     * The socket's receive buffer, which the operating system may cap. Datagrams that overflow it during a pause are
     * lost.
     */
    public static final Setting<Integer> RECEIVE_BUFFER_BYTES =
            Define.range("receiveBufferBytes", 1 << 22, 1 << 12, 1 << 30);

    /**
     * The socket's send buffer, which the operating system may cap. While it is full, reliable data waits.
     *
     * <p>A datagram that finds it full is counted in {@code socket_send_buffer_full}.
     */
    public static final Setting<Integer> SEND_BUFFER_BYTES = Define.range("sendBufferBytes", 1 << 20, 1 << 12, 1 << 30);

    /**
     * How long the agent sleeps at a time under heavy traffic, or 0 to wake for each datagram. Napping saves CPU, and
     * delays a message by up to this time plus about 100 µs. With 0, the agent also does not doze between the polls of
     * a game that polls once a tick. The default is 150 µs on Linux, else 0.
     *
     * <p>The 100 µs are what Linux takes to end a sleep. On other systems a short sleep may take milliseconds.
     */
    public static final Setting<Duration> NAP = Define.range(
            "nap",
            Duration.ofNanos(System.getProperty("os.name").equals("Linux") ? 150_000 : 0),
            Duration.ZERO,
            Duration.ofMillis(1));

    /** The first byte of this server's connection ids, for a load balancer that routes by it. */
    public static final Setting<Integer> SHARD = Define.range("shard", 0, 0, 255);

    /**
     * The gateways that a server dials out to, so that players reach it behind a NAT. See docs/gateway.md#the-tunnel.
     *
     * <p>The server sees those players under their own addresses.
     */
    public static final Setting<List<Tunnel>> TUNNELS = Define.any("tunnels", List.of());

    /**
     * The load balancers that put a PROXY protocol v2 header on each datagram, as addresses or ranges such as
     * {@code 10.0.0.0/8}. See docs/gateway.md#balancers.
     */
    public static final Setting<List<String>> PROXY_PROTOCOL_FROM = Define.any("proxyProtocolFrom", List.of());

    private Sockets() {}
}
