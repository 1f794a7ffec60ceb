package io.tickwire.internal.connection;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.GatewayAddress;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.GatewaySocket;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** One attempt of an {@link AddressRace}: a socket of its own, and a wire's handshake with one address. */
public abstract class Dialing {
    /**
     * After this long a silence the socket is disconnected. The server may be answering from another address, or our
     * route may have changed.
     */
    private static final long REPLY_NS = 300 * Time.MILLISECOND_NS;

    /**
     * Anyone can forge an ICMP "port unreachable", so it is believed only if it recurs after the server has had this
     * long to answer.
     */
    private static final long CLOSED_PORT_WAIT_NS = 500 * Time.MILLISECOND_NS;

    protected final ServiceContext endpoint;
    protected final SessionTable table;
    protected final ConnectionHandle handle;

    final AddressRace race;
    private final EarlyDatagrams early = new EarlyDatagrams();
    private InetSocketAddress address;
    private @Nullable Socket socket;
    /** Waits for a gateway's WebSocket to open and then begins the handshake. Returns when to be called again. */
    private @Nullable LongUnaryOperator opening;

    private long startNs;
    private int refusals;
    private long heardNs;
    private boolean heard;
    private boolean opened;
    private boolean closed;

    protected Dialing(AddressRace race) {
        this.race = race;
        endpoint = race.endpoint;
        table = race.table;
        handle = race.handle;
        address = handle.remoteAddress();
    }

    /** Prepares the handshake, once there is a way to the server. It must {@link #fail} by the deadline. */
    protected abstract void beginHandshake(Route route, int id, LongSupplier deadlineNs, long nowNs);

    /** Sends what is due, and returns when to be called again. */
    protected abstract long continueHandshake(long nowNs);

    /** Takes every datagram of the socket, also once the session is open. Returns false if it is not for this end. */
    protected abstract boolean onDatagram(Datagram datagram, long nowNs);

    /** Runs when the handshake has failed or lost the race, or the session is gone. */
    protected void onClosed() {}

    final void begin(InetSocketAddress server, int id, LongSupplier deadlineNs, long nowNs) {
        address = server;
        startNs = nowNs;
        heardNs = nowNs;
        try {
            socket = endpoint.bind(new InetSocketAddress(0), this::receive);
        } catch (IOException failure) {
            fail(CloseReason.Cause.UNREACHABLE, String.valueOf(failure.getMessage()));
            return;
        }
        // Connect before anything can arrive, since on some hosts that discards waiting datagrams.
        Optional<String> noRoute = socket.connect(server);
        if (noRoute.isPresent()) {
            failToReach(noRoute.get());
        } else {
            beginHandshake(Route.to(server, socket), id, deadlineNs, nowNs);
        }
    }

    final void beginThrough(GatewayAddress gateway, int id, LongSupplier deadlineNs) {
        GatewaySocket webSocket;
        try {
            webSocket = endpoint.openWebSocket(gateway, this::receive, this::onDue);
        } catch (IOException failure) {
            race.onGatewayFailed(this, String.valueOf(failure.getMessage()));
            return;
        }
        socket = webSocket;
        opening = nowNs -> {
            if (webSocket.isOpen()) {
                opening = null;
                address = webSocket.route().remote.toSocketAddress();
                beginHandshake(webSocket.route().copy(), id, deadlineNs, nowNs);
                return continueHandshake(nowNs);
            } else if (webSocket.failure().isPresent() || nowNs >= deadlineNs.getAsLong()) {
                race.onGatewayFailed(this, webSocket.failure().orElse("no answer"));
            }
            return deadlineNs.getAsLong();
        };
    }

    final boolean isOnGateway() {
        return socket instanceof GatewaySocket;
    }

    final void receive(Datagram datagram) {
        long nowNs = table.context().timeOf(datagram);
        if (opening == null && onDatagram(datagram, nowNs)) {
            heardNs = nowNs;
            heard = true;
        } else {
            handle.stats().count(Count.DROPPED_UNKNOWN_CONNECTION);
        }
    }

    final long doWork(long nowNs) {
        if (opening != null) {
            return opening.applyAsLong(nowNs);
        }
        if (!opened) {
            watchSilence(requireNonNull(socket), nowNs);
        }
        return closed ? Time.NEVER : continueHandshake(nowNs);
    }

    private void watchSilence(Socket silent, long nowNs) {
        if (!heard && silent.takeRefusal()) {
            if (++refusals == 1) {
                race.startNextNow();
            } else if (nowNs - startNs >= CLOSED_PORT_WAIT_NS) {
                failToReach("nothing listens on that port");
            }
        } else if ((heard || refusals == 0) && nowNs - heardNs >= REPLY_NS) {
            silent.disconnect();
        }
    }

    /** Ends the race, since a server has answered here. Call it before sending anything that may be used only once. */
    public final void onServerReplied() {
        race.onWon(this, address);
    }

    protected final void open(Session session) {
        opened = true;
        countFallback();
        race.onOpened(session);
        early.drainTo(this::receive);
    }

    final InetSocketAddress address() {
        return address;
    }

    /** Tells whether a datagram came to the socket in use, and not to one that a {@link PathSearch} is trying. */
    protected final boolean isOnSocketInUse(Datagram datagram) {
        return datagram.route.socket() == socket;
    }

    final void replaceSocket(Socket found, InetSocketAddress server) {
        requireNonNull(socket).close();
        socket = found;
        address = server;
        handle.setLocalAddress(found.localAddress());
        handle.setRemoteAddress(server);
        handle.stats().count(Count.PATHS_REPLACED);
        countFallback();
    }

    private void countFallback() {
        if (isOnGateway()) {
            handle.stats().count(Count.WEBSOCKET_FALLBACKS);
        }
    }

    /** Keeps a datagram that has overtaken the handshake's answer, and tells whether there was room for it. */
    protected final boolean holdUntilOpen(Datagram datagram) {
        return early.hold(datagram);
    }

    /** Has {@link #continueHandshake} called soon. */
    public final void onDue() {
        race.onDue();
    }

    private void failToReach(String why) {
        String ip = address.getAddress().getHostAddress();
        fail(CloseReason.Cause.UNREACHABLE, "cannot reach " + ip + " port " + address.getPort() + ": " + why);
    }

    /** Gives up this address. */
    protected final void fail(CloseReason.Cause cause, String text) {
        if (!closed) {
            if (cause == CloseReason.Cause.UNREACHABLE && refusals == 0) {
                race.onNoRoute(address.getAddress());
            }
            race.onFailed(this, new CloseReason(cause, text, false));
        }
    }

    final void close() {
        closed = true;
        early.clear();
        onClosed();
        if (socket != null) {
            socket.close();
        }
    }
}
