package io.tickwire.internal.connection;

import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.GatewaySocket;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.support.Time;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a client another way to its server when acknowledgements have stopped. A network can drop one flow for good, or
 * lack the family in use. So one trial socket at a time probes the same address from a new port, and then the name's
 * other addresses, and last the ticket's gateway. The old socket stays in use until a trial is answered, since most
 * silences are outages that end.
 */
public final class PathSearch {
    /** What the search needs of its session. */
    public interface Client {
        /** Sends a datagram that draws a challenge and no ACK, which could come by the old path. */
        void probe(Route route, long nowNs);

        /** Sends everything this way from now on. */
        void moveTo(Route route, long nowNs);
    }

    private static final long MIN_PATIENCE_NS = Time.SECOND_NS;
    private static final int PATIENCE_TIMEOUTS = 3;
    private static final int PROBES = 4;
    private static final long MIN_PROBE_GAP_NS = 125 * Time.MILLISECOND_NS;
    private static final long MAX_PROBE_GAP_NS = 500 * Time.MILLISECOND_NS;
    /** A server that was only paused answers on both paths, and the old one gets this long to show it. */
    private static final long OLD_PATH_WAIT_NS = 100 * Time.MILLISECOND_NS;

    /** A WebSocket needs several round trips to open. It is the worse way, so UDP gets longer to come back. */
    private static final int GATEWAY_FACTOR = 6;

    private final Dialing dialing;
    private final Client client;
    private final List<InetAddress> tried = new ArrayList<>();
    private @Nullable Route trial;
    private int probesLeft;
    private boolean triedGateway;
    private boolean answered;
    private boolean searching;
    private long stepNs;
    private long movedNs;

    public PathSearch(Dialing dialing, Client client) {
        this.dialing = dialing;
        this.client = client;
    }

    /**
     * Returns when {@link #update} next has work.
     *
     * @param awaitedSinceNs when the oldest datagram that is owed an ACK was sent, or {@link Time#NEVER}
     */
    public long dueNs(long awaitedSinceNs, long answerTimeoutNs) {
        return searching ? stepNs : overdueNs(awaitedSinceNs, answerTimeoutNs);
    }

    private long overdueNs(long awaitedSinceNs, long answerTimeoutNs) {
        if (awaitedSinceNs == Time.NEVER) {
            return Time.NEVER;
        }
        SessionContext context = dialing.table.context();
        long patienceNs = Math.max(MIN_PATIENCE_NS, PATIENCE_TIMEOUTS * answerTimeoutNs);
        // A queue can leave a round trip of seconds behind, and the search must still have time.
        return Math.max(movedNs, context.scheduler.absence.postpone(awaitedSinceNs))
                + Math.min(patienceNs, context.idleTimeoutNs / 3);
    }

    /** Starts, continues or stops the search. While datagrams wait unread the ACK may be among them, so it waits. */
    public void update(long awaitedSinceNs, long answerTimeoutNs, long readUpToNs, long nowNs) {
        if (nowNs < overdueNs(awaitedSinceNs, answerTimeoutNs)) {
            stop();
        } else if (readUpToNs >= dueNs(awaitedSinceNs, answerTimeoutNs)) {
            searching = true;
            step(Math.min(MAX_PROBE_GAP_NS, Math.max(MIN_PROBE_GAP_NS, answerTimeoutNs / 2)), nowNs);
        }
    }

    private void step(long gapNs, long nowNs) {
        Route route = trial;
        if (route != null && answered) {
            trial = null;
            movedNs = nowNs;
            stop();
            dialing.replaceSocket(route.socket(), route.remote.toSocketAddress());
            client.moveTo(route, nowNs);
            return;
        }
        if (route == null || probesLeft == 0 || hasFailed(route)) {
            closeTrial();
            route = openNextTrial();
            trial = route;
            probesLeft = PROBES * patienceFor(route);
        }
        if (route == null) {
            stepNs = nowNs + 2 * gapNs;
            tried.clear();
            triedGateway = false;
        } else {
            stepNs = nowNs + gapNs;
            probesLeft--;
            client.probe(route, nowNs);
        }
    }

    private static int patienceFor(@Nullable Route route) {
        return route != null && route.carriage == Carriage.WEBSOCKET ? GATEWAY_FACTOR : 1;
    }

    private static boolean hasFailed(Route route) {
        return route.socket() instanceof GatewaySocket webSocket
                && webSocket.failure().isPresent();
    }

    /** Returns a way to the round's next address that has a route, or null at the end of the round. */
    private @Nullable Route openNextTrial() {
        if (tried.isEmpty()) {
            dialing.race.lookUp();
        }
        Stream<InetAddress> inUse = dialing.isOnGateway()
                ? Stream.empty()
                : Stream.of(dialing.address().getAddress());
        for (InetAddress ip : DialOrder.of(
                Stream.concat(inUse, dialing.race.addresses().stream()).toList())) {
            if (!tried.contains(ip)) {
                tried.add(ip);
                Route route = open(new InetSocketAddress(ip, dialing.race.port()));
                if (route != null) {
                    return route;
                }
            }
        }
        return openGateway();
    }

    private @Nullable Route openGateway() {
        if (triedGateway || dialing.race.gateway().isEmpty()) {
            return null;
        }
        triedGateway = true;
        try {
            return dialing.endpoint
                    .openWebSocket(dialing.race.gateway().get(), this::receive, () -> {})
                    .route();
        } catch (IOException noWebSockets) {
            return null;
        }
    }

    private @Nullable Route open(InetSocketAddress server) {
        Socket socket;
        try {
            socket = dialing.endpoint.bind(new InetSocketAddress(0), this::receive);
        } catch (IOException outOfSockets) {
            return null; // The next round tries again.
        }
        if (socket.connect(server).isPresent()) {
            socket.close();
            return null;
        }
        socket.disconnect(); // The route may change again, and the server may answer from another address.
        return Route.to(server, socket);
    }

    private void receive(Datagram datagram) {
        long authentic = dialing.handle.stats().datagramsReceived();
        dialing.receive(datagram);
        if (trial != null
                && !answered
                && trial.socket() == datagram.route.socket()
                && dialing.handle.stats().datagramsReceived() > authentic) {
            answered = true;
            stepNs = dialing.table.context().timeOf(datagram) + OLD_PATH_WAIT_NS * patienceFor(trial);
        }
    }

    public void stop() {
        if (searching) {
            searching = false;
            answered = false;
            tried.clear();
            triedGateway = false;
            closeTrial();
        }
    }

    private void closeTrial() {
        if (trial != null) {
            trial.socket().close();
            trial = null;
        }
    }
}
