package io.tickwire.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.quic.Quic;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tickwire.EndpointMeter;
import io.tickwire.GatewayAddress;
import io.tickwire.Setting;
import io.tickwire.TunnelKey;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.system.ThrottledLog;
import io.tickwire.internal.tunnel.Subnets;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Carries sealed datagrams between players and game servers, by WebTransport on a UDP port and by WebSocket over TLS on
 * the same TCP port. It holds no game key. Any thread may use it. See docs/gateway.md.
 *
 * <pre>{@code
 * Gateway gateway = Gateway.builder().origin("https://game.example").listen(new InetSocketAddress(4433));
 * gateway.addServer("arena", endpoint.localAddress());
 * Ticket forAnyPlayer = ticket.withGateway(gateway.address("play.game.example", "arena"));
 * }</pre>
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports failures to the pipeline.
public final class Gateway implements AutoCloseable {
    private static final long SWEEP_MS = 100;
    private static final int FREE_PORT_ATTEMPTS = 20;
    private static final int FLOWS_PER_SESSION = 4;

    private final GatewayCounters counters = new GatewayCounters();
    private final AtomicBoolean closed = new AtomicBoolean();

    /** Signs TLS handshakes, reads certificates and writes the log, none of which may hold up datagrams. */
    private final ScheduledExecutorService background =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("tickwire-gateway-tls", true));

    private final Log log = new ThrottledLog(System.getLogger("io.tickwire.gateway"), background, System::nanoTime);
    private final Certificates certificates;
    private final Sessions sessions;
    private final Strangers strangers;
    private final BalancerHeaders balancers;
    private final Transport transport;
    private final InetSocketAddress localAddress;

    private Gateway(Builder builder, InetSocketAddress address) {
        certificates = new Certificates(builder.certificates.get(), counters, log);
        sessions = new Sessions(builder.settings, new Origins(Set.copyOf(builder.origins)), counters, System::nanoTime);
        strangers = new Strangers(builder.settings);
        balancers = new BalancerHeaders(
                new Subnets(builder.balancers),
                sessions,
                FLOWS_PER_SESSION * builder.settings.get(GatewayLimits.MAX_SESSIONS));
        transport = new Transport();
        try {
            localAddress = bindBoth(address);
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
        transport.loop.scheduleWithFixedDelay(sessions::sweep, SWEEP_MS, SWEEP_MS, MILLISECONDS);
        background.scheduleWithFixedDelay(certificates::renew, 1, 1, SECONDS);
    }

    /** Starts to describe a gateway. */
    public static Builder builder() {
        return new Builder();
    }

    /** A free TCP port may be taken for UDP, and then another is tried. */
    private InetSocketAddress bindBoth(InetSocketAddress address) {
        for (int attempt = 1; ; attempt++) {
            Channel tcp = Transport.bound(
                    transport.tcp().childHandler(new WebSockets()).bind(address), address);
            InetSocketAddress both =
                    new InetSocketAddress(address.getAddress(), ((InetSocketAddress) tcp.localAddress()).getPort());
            try {
                bindUdp(both, WebTransportSession.listener(sessions, certificates, transport, background));
            } catch (UncheckedIOException taken) {
                tcp.close();
                if (address.getPort() != 0 || attempt == FREE_PORT_ATTEMPTS) {
                    throw taken;
                }
                continue;
            }
            if (!transport.useBbr(tcp) && !both.getAddress().isLoopbackAddress()) {
                log.warn(
                        "this system refuses BBR for TCP, so WebSocket players will lag on links that lose packets;"
                                + " on Linux, add bbr to net.ipv4.tcp_allowed_congestion_control",
                        null);
            }
            return both;
        }
    }

    /** Returns the address of both ports. */
    public InetSocketAddress localAddress() {
        return localAddress;
    }

    /**
     * Forwards the path {@code /name} to a server's UDP port. The server needs no setting, and sees the gateway's
     * address for every player.
     *
     * @param name up to 64 letters, digits, dots, hyphens and underscores
     */
    public void addServer(String name, InetSocketAddress server) {
        requireResolved(server);
        if (server.getPort() == 0) {
            throw new IllegalArgumentException("the server " + name + " needs a port");
        }
        InetSocketAddress target = server.getAddress().isAnyLocalAddress()
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), server.getPort())
                : server;
        add(requireName(name), new DirectBackend(target, transport, counters));
    }

    /**
     * Opens a UDP port for a server that dials in with {@link io.tickwire.Sockets#TUNNELS}. Players reach it at that
     * port by UDP, and at the path {@code /name}, and it sees their own addresses.
     *
     * @param port a port on the gateway's address, or 0 for a free one
     * @return the port's address
     * @throws UncheckedIOException if the port is taken
     */
    public InetSocketAddress addRelay(String name, int port, TunnelKey key) {
        requireName(name);
        requireOpen();
        Relay relay = new Relay(key, sessions, strangers, transport);
        int bound = ((InetSocketAddress) bindUdp(new InetSocketAddress(localAddress.getAddress(), port), relay)
                        .localAddress())
                .getPort();
        add(name, relay);
        return new InetSocketAddress(localAddress.getAddress(), bound);
    }

    /** Tells whether a server of this name can be reached: one that was added, and if it dials in, has done so. */
    public boolean hasServer(String name) {
        return onLoop(() -> sessions.isPresent(name));
    }

    private void add(String name, Backend backend) {
        if (!onLoop(() -> sessions.addBackend(name, backend))) {
            transport.loop.execute(backend::close);
            throw new IllegalArgumentException("the gateway already has a server named " + name);
        }
    }

    /** Stops forwarding to a server and drops its players. Tells whether there was one of that name. */
    public boolean remove(String name) {
        return onLoop(() -> sessions.removeBackend(name));
    }

    /** Returns what a ticket needs, given the host name or IP address at which players reach this gateway. */
    public GatewayAddress address(String host, String name) {
        String bracketed = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
        return GatewayAddress.of(
                "https://" + bracketed + ":" + localAddress.getPort() + "/" + requireName(name),
                certificateHashes().toArray(String[]::new));
    }

    /**
     * Returns the SHA-256 hashes of the self-signed certificate and of its successor, in hexadecimal. They hold for at
     * least ten days. The list is empty if the gateway was given a certificate.
     */
    public List<String> certificateHashes() {
        return certificates.current().hashes();
    }

    /** Returns the number of players, with those still in a TLS handshake. */
    public int sessionCount() {
        return sessions.count();
    }

    /** Returns every counter by its name, such as {@code refused_origin}. */
    public Map<String, Long> counters() {
        return counters.snapshot();
    }

    /** Returns the counters and levels, described for a monitoring system. */
    public List<EndpointMeter> meters() {
        List<EndpointMeter> meters = new ArrayList<>(counters.meters());
        meters.add(new EndpointMeter.Gauge("gateway_sessions", "The players now.", "", sessions::count));
        meters.add(new EndpointMeter.Gauge(
                "gateway_certificate_expiry",
                "When the certificate ends, since 1970.",
                "seconds",
                () -> certificates.current().expiry().getEpochSecond()));
        return List.copyOf(meters);
    }

    /** Tells whether the gateway takes new players, which is what {@code /health} answers. */
    public boolean isHealthy() {
        return !sessions.isDraining() && !transport.loop.isShuttingDown();
    }

    /** Refuses new players from now on. The others play on until they leave or the gateway is closed. */
    public void drain() {
        sessions.drain();
    }

    /** Drops all players and frees the ports. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            sessions.drain();
            transport.loop.submit(sessions::closeAll).awaitUninterruptibly();
            transport.close();
            background.shutdown();
        }
    }

    private <T> T onLoop(Callable<T> task) {
        requireOpen();
        return transport.loop.submit(task).syncUninterruptibly().getNow();
    }

    private void requireOpen() {
        if (closed.get()) {
            throw new IllegalStateException("the gateway is closed");
        }
    }

    private static String requireName(String name) {
        if (!name.matches("\\w[\\w.-]{0,63}") || name.equals("health")) {
            throw new IllegalArgumentException("the server name '" + name
                    + "' must be up to 64 letters, digits, dots, hyphens and underscores, and not 'health'");
        }
        return name;
    }

    private static void requireResolved(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("unknown host " + address.getHostString());
        }
    }

    private Channel bindUdp(InetSocketAddress address, ChannelHandler handler) {
        ChannelHandler pipeline = new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel udp) {
                udp.pipeline().addLast(handler, new SocketFailures());
                balancers.addTo(udp);
            }
        };
        return Transport.bound(transport.sharedUdp().handler(pipeline).bind(address), address);
    }

    private final class WebSockets extends ChannelInitializer<SocketChannel> {
        @Override
        protected void initChannel(SocketChannel tcp) {
            balancers.onConnection(
                    tcp,
                    player -> WebSocketSession.accept(
                            tcp, player, sessions, certificates.current().tcp(), transport, background));
        }
    }

    private final class SocketFailures extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            counters.increment(GatewayCount.DROPPED_SOCKET);
            log.warn("one of the gateway's UDP ports failed to send or read a datagram", cause);
        }
    }

    /** Collects a gateway's options. Bad ones throw {@link IllegalArgumentException}. */
    public static final class Builder {
        private final Set<String> origins = new HashSet<>();
        private final List<String> balancers = new ArrayList<>();
        private Supplier<CertificateSource> certificates = CertificateSource.SelfSigned::new;
        private Settings settings = Settings.DEFAULTS;

        private Builder() {}

        /**
         * Uses a PEM certificate chain and its key, and takes new ones within seconds when the files change. Without
         * this, the gateway signs short-lived certificates itself.
         */
        public Builder certificate(Path chainFile, Path keyFile) {
            requireNonNull(chainFile, "chainFile");
            requireNonNull(keyFile, "keyFile");
            certificates = () -> new CertificateSource.PemFiles(chainFile, keyFile);
            return this;
        }

        /**
         * Lets a site's pages connect, as in {@code https://game.example}, or all with {@code *}. If none is named,
         * pages from the gateway's own host and from {@code localhost} may.
         */
        public Builder origin(String origin) {
            origins.add(Origins.normalize(origin));
            return this;
        }

        /**
         * Expects a header of the PROXY protocol's version 2 on each connection and datagram from an address, or from a
         * range such as {@code 10.0.0.0/8}.
         */
        public Builder proxyProtocolFrom(String balancer) {
            balancers.add(balancer);
            return this;
        }

        /** Changes one of the {@link GatewayLimits}. */
        public <T> Builder set(Setting<T> limit, T value) {
            settings = settings.with(limit, value);
            return this;
        }

        /**
         * Opens the UDP and the TCP port of an address. Port 0 picks one that is free for both.
         *
         * @throws UncheckedIOException if a port is taken or a file cannot be read
         */
        public Gateway listen(InetSocketAddress address) {
            requireResolved(address);
            if (!Quic.isAvailable()) {
                throw new IllegalStateException("Netty's QUIC does not run on this system", Quic.unavailabilityCause());
            }
            return new Gateway(this, address);
        }
    }
}
