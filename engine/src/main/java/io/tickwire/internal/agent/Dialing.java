package io.tickwire.internal.agent;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.Ticket;
import io.tickwire.Timing;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.connection.NativeSession;
import io.tickwire.internal.connection.Scheduler;
import io.tickwire.internal.connection.Session;
import io.tickwire.internal.connection.Task;
import io.tickwire.internal.exchange.ConnectionHandle;
import io.tickwire.internal.handshake.Agreement;
import io.tickwire.internal.handshake.Dialer;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Time;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A client's connection up to its session: the name look-up, a socket of its own, and the handshake. */
final class Dialing extends Task implements Dialer.Outcome {
    private final ServiceContext endpoint;
    private final SessionTable table;
    private final Scheduler scheduler;
    private final ConnectionHandle handle;
    private final Ticket ticket;
    private final byte[] joinPayload;
    private final AtomicLong droppedUnknown;

    private int id;
    private long lookUpDeadlineNs = Time.NEVER;
    private @Nullable Socket socket;
    private @Nullable Dialer dialer;
    private @Nullable Session session;
    private boolean failed;

    Dialing(ServiceContext endpoint, SessionTable table, ConnectionHandle handle, Ticket ticket, byte[] joinPayload) {
        this.endpoint = endpoint;
        this.table = table;
        this.scheduler = table.context().scheduler;
        this.handle = handle;
        this.ticket = ticket;
        this.joinPayload = joinPayload;
        this.droppedUnknown = endpoint.counters().named(Router.DROPPED_UNKNOWN_CONNECTION);
    }

    void begin() {
        id = table.reserveId();
        table.addDialing(this);
        handle.onAttention(this::onDue);
        InetSocketAddress address = ticket.address();
        if (address.isUnresolved()) {
            lookUpDeadlineNs = endpoint.nowNs() + endpoint.settings().nanos(Timing.CONNECT_TIMEOUT);
            endpoint.host().background().execute(() -> lookUp(address));
            onDue();
        } else {
            dial(address);
        }
    }

    private void lookUp(InetSocketAddress address) {
        try {
            InetAddress ip = endpoint.host().resolve(address.getHostString());
            endpoint.onAgent(() -> dial(new InetSocketAddress(ip, address.getPort())));
        } catch (UnknownHostException unknown) {
            endpoint.onAgent(() -> fail(CloseReason.Cause.UNREACHABLE, "unknown host " + address.getHostString()));
        }
    }

    private void dial(InetSocketAddress address) {
        if (failed) {
            return;
        }
        try {
            socket = endpoint.bind(new InetSocketAddress(0), this::onDatagram);
        } catch (IOException failure) {
            fail(CloseReason.Cause.UNREACHABLE, String.valueOf(failure.getMessage()));
            return;
        }
        handle.setRemoteAddress(address);
        Route route = Route.to(address, socket);
        dialer = new Dialer(endpoint, handle.protocol(), ticket, joinPayload, id, route, this, endpoint.nowNs());
        onDue();
    }

    private void onDatagram(Datagram datagram) {
        long nowNs = table.context().timeOf(datagram);
        if (!SessionHeader.matches(datagram.buffer)) {
            requireNonNull(dialer).onDatagram(datagram, nowNs);
        } else if (session != null && SessionHeader.connectionId(datagram.buffer) == id) {
            session.onDatagram(datagram, nowNs);
        } else {
            droppedUnknown.incrementAndGet();
        }
    }

    @Override
    protected int run(long nowNs, int budget, boolean bulkAllowed) {
        String closeRequest = handle.closeRequest();
        if (closeRequest != null) {
            abort(closeRequest, nowNs);
        } else if (dialer == null && nowNs >= lookUpDeadlineNs) {
            fail(
                    CloseReason.Cause.UNREACHABLE,
                    "no answer to the look-up of " + ticket.address().getHostString());
        }
        long dueNs = failed ? Time.NEVER : dialer == null ? lookUpDeadlineNs : dialer.doWork(nowNs);
        scheduler.runAt(this, dueNs);
        return 0;
    }

    @Override
    public void abort(String reason, long nowNs) {
        fail(CloseReason.Cause.CLOSED, reason);
    }

    @Override
    public void onAgreed(Agreement agreement) {
        table.removeDialing(this);
        session = NativeSession.create(table.context(), handle, agreement, false, endpoint.nowNs());
        table.add(id, session, () -> {}, this::hangUp);
    }

    @Override
    public void onEnded(CloseReason reason) {
        if (session == null) {
            fail(reason.cause(), reason.text());
        } else {
            session.end(reason.cause(), reason.text(), endpoint.nowNs());
        }
    }

    @Override
    public void onDue() {
        scheduler.runSoon(this);
    }

    private void fail(CloseReason.Cause cause, String text) {
        if (failed || session != null) {
            return;
        }
        failed = true;
        table.removeDialing(this);
        table.releaseId(id);
        hangUp();
        handle.shut();
        handle.inboxes().close(new CloseReason(cause, text, false));
    }

    private void hangUp() {
        scheduler.runAt(this, Time.NEVER);
        if (dialer != null) {
            dialer.cancel();
        }
        if (socket != null) {
            socket.close();
        }
    }
}
