package io.tickwire.gateway;

import io.tickwire.internal.support.Settings;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** All players and servers, and the rules by which the one reaches the other. */
final class Sessions {
    static final int OK = 200;
    static final int BAD_REQUEST = 400;
    static final int FORBIDDEN = 403;
    static final int NOT_FOUND = 404;
    static final int UNAVAILABLE = 503;

    final GatewayCounters counters;
    final Quotas quotas;
    final long handshakeTimeoutNs;
    final long idleTimeoutNs;

    private final Map<String, Backend> backends = new HashMap<>();
    private final Set<PlayerSession> all = new HashSet<>();
    private final Origins origins;
    private final LongSupplier clock;
    private final long startNs;
    private volatile int count;
    private volatile boolean draining;

    Sessions(Settings settings, Origins origins, GatewayCounters counters, LongSupplier clock) {
        this.origins = origins;
        this.counters = counters;
        this.clock = clock;
        startNs = clock.getAsLong();
        quotas = new Quotas(settings, counters);
        handshakeTimeoutNs = settings.nanos(GatewayLimits.HANDSHAKE_TIMEOUT);
        idleTimeoutNs = settings.nanos(GatewayLimits.IDLE_TIMEOUT);
    }

    long nowNs() {
        return clock.getAsLong() - startNs;
    }

    /** Takes a place for a session that the caller then {@link #add}s, or counts why there is none. */
    Quotas.@Nullable Share admit(InetSocketAddress address) {
        return quotas.admit(address, nowNs());
    }

    <S extends PlayerSession> S add(S session) {
        all.add(session);
        count = all.size();
        return session;
    }

    void remove(PlayerSession session) {
        all.remove(session);
        count = all.size();
        quotas.release(session.share, nowNs());
    }

    /** Joins a session to the server that its request names, and returns the HTTP status to answer with. */
    int route(PlayerSession session, String path, @Nullable String origin, String authority) {
        Backend backend = path.startsWith("/") ? backends.get(path.substring(1).split("\\?", 2)[0]) : null;
        if (!origins.allow(origin, authority)) {
            return refuse(GatewayCount.REFUSED_ORIGIN, FORBIDDEN);
        } else if (backend == null) {
            return refuse(GatewayCount.REFUSED_UNKNOWN_SERVER, NOT_FOUND);
        } else if (draining) {
            return refuse(GatewayCount.REFUSED_DRAINING, UNAVAILABLE);
        } else if (!backend.isPresent()) {
            return refuse(GatewayCount.REFUSED_SERVER_AWAY, UNAVAILABLE);
        }
        session.attach(backend);
        return OK;
    }

    int refuse(GatewayCount reason, int status) {
        counters.increment(reason);
        return status;
    }

    boolean addBackend(String name, Backend backend) {
        return backends.putIfAbsent(name, backend) == null;
    }

    boolean isPresent(String name) {
        Backend backend = backends.get(name);
        return backend != null && backend.isPresent();
    }

    boolean removeBackend(String name) {
        Backend backend = backends.remove(name);
        if (backend != null) {
            all.stream()
                    .filter(session -> backend.equals(session.backend()))
                    .toList()
                    .forEach(PlayerSession::close);
            backend.close();
        }
        return backend != null;
    }

    /** Closes the longest queue of those that share a bound which has been passed. */
    void shedQueues(Quotas.Share share) {
        while (share.isQueueFull() || quotas.isTotalQueueFull()) {
            all.stream()
                    .filter(session -> session.share.equals(share) || !share.isQueueFull())
                    .max(Comparator.comparingLong(PlayerSession::queuedBytes))
                    .orElseThrow()
                    .close(GatewayCount.CLOSED_QUEUE_FULL);
        }
    }

    void sweep() {
        long nowNs = nowNs();
        List.copyOf(all).forEach(session -> session.onSweep(nowNs));
        quotas.forgetUnused(nowNs);
    }

    void closeAll() {
        List.copyOf(all).forEach(PlayerSession::close);
        backends.values().forEach(Backend::close);
    }

    // Any thread may call the rest.

    int count() {
        return count;
    }

    void drain() {
        draining = true;
    }

    boolean isDraining() {
        return draining;
    }
}
