package io.tickwire.internal.udt;

import io.tickwire.Endpoint;
import io.tickwire.Security;
import io.tickwire.codec.udt.UdtHandshake;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.internal.agent.EndpointCore;
import io.tickwire.internal.agent.SessionTable;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Settings;
import io.tickwire.udt.Udt;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.concurrent.UnsafeBuffer;

/** UDT on the listening port: it passes packets to their sessions, and answers handshakes. */
public final class UdtListener implements Service {
    private final AtomicBoolean started = new AtomicBoolean();
    private final UdtHandshake handshake = new UdtHandshake();
    private final SessionTable table;
    private final UdtCookies cookies;
    private final UdtJoins joins;
    private final AtomicLong unknownConnection;
    private final AtomicLong malformed;
    private final AtomicLong badCookies;

    private UdtListener(EndpointCore endpoint, List<Udt.Mode> modes) {
        table = endpoint.sessions();
        cookies = new UdtCookies(endpoint.host().random());
        joins = new UdtJoins(endpoint, table, modes);
        unknownConnection = endpoint.counters().named("dropped_unknown_connection");
        malformed = endpoint.counters().named("handshake_malformed");
        badCookies = endpoint.counters().named("handshake_bad_cookies");
    }

    public static void start(Endpoint face, List<Udt.Mode> modes) {
        EndpointCore endpoint = (EndpointCore) ServiceContext.of(face);
        Settings settings = endpoint.settings();
        InetSocketAddress address = face.localAddress();
        UdtTerms.check(settings);
        if (!settings.get(Security.TOKEN_ISSUERS).isEmpty() && !settings.get(Security.ALLOW_GUESTS)) {
            throw new IllegalStateException(
                    "UDT cannot carry the tokens that this server demands; set " + Security.ALLOW_GUESTS);
        }
        UdtListener listener = endpoint.singleton(UdtListener.class, () -> new UdtListener(endpoint, modes));
        if (listener.started.getAndSet(true)) {
            throw new IllegalStateException("UDT is already on at " + address);
        }
        endpoint.add(listener);
    }

    @Override
    public boolean onDatagram(Datagram datagram, long nowNs) {
        if (!UdtHeader.matches(datagram.buffer, datagram.length())) {
            return false;
        }
        int destination = UdtHeader.destination(datagram.buffer);
        if (destination == 0) {
            onHandshake(datagram, nowNs);
        } else if (table.get(destination) instanceof UdtSession session && session.isFrom(datagram)) {
            session.onDatagram(datagram, nowNs);
        } else {
            unknownConnection.incrementAndGet();
        }
        return true;
    }

    private void onHandshake(Datagram datagram, long nowNs) {
        // An answer addressed to socket 0 would be a hello itself, and two listeners would bounce it for ever.
        if (!handshake.read(datagram.buffer, datagram.length()) || handshake.socketId == 0) {
            malformed.incrementAndGet();
        } else if (handshake.request == UdtHandshake.HELLO) {
            UnsafeBuffer buffer = table.context().sendBuffer;
            handshake.cookie = cookies.issue(datagram.route.remote, handshake, nowNs);
            datagram.route.send(buffer, 0, handshake.write(buffer, handshake.socketId));
        } else if (handshake.request == UdtHandshake.CONFIRM
                && cookies.isValid(datagram.route.remote, handshake, nowNs)) {
            joins.onRequest(datagram, handshake, nowNs);
        } else {
            badCookies.incrementAndGet();
        }
    }

    @Override
    public int doWork(long nowNs) {
        return joins.expire(nowNs);
    }

    @Override
    public long nextWorkNs() {
        return joins.nextExpiryNs();
    }

    @Override
    public void close() {
        joins.refuseUndecided();
    }
}
