package io.tickwire.internal.nativewire;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.Ticket;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.connection.AddressRace;
import io.tickwire.internal.connection.Dialing;
import io.tickwire.internal.connection.Redirects;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.handshake.Agreement;
import io.tickwire.internal.nativewire.handshake.HandshakeClient;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Dials on the native wire. */
final class NativeDialing extends Dialing implements HandshakeClient.Outcome {
    private final DatagramBuilder builder;
    private final Ticket ticket;
    private final byte[] joinPayload;
    private final Redirects.Dialer dialer;

    private int id;
    private @Nullable HandshakeClient handshake;
    private @Nullable NativeSession session;

    NativeDialing(
            AddressRace race, DatagramBuilder builder, Ticket ticket, byte[] joinPayload, Redirects.Dialer dialer) {
        super(race);
        this.builder = builder;
        this.ticket = ticket;
        this.joinPayload = joinPayload;
        this.dialer = dialer;
    }

    @Override
    protected void beginHandshake(Route route, int id, LongSupplier deadlineNs, long nowNs) {
        this.id = id;
        handshake = new HandshakeClient(
                endpoint, handle.protocol(), ticket, joinPayload, id, route, this, deadlineNs, nowNs);
    }

    @Override
    protected long continueHandshake(long nowNs) {
        return requireNonNull(handshake).doWork(nowNs);
    }

    @Override
    protected boolean onDatagram(Datagram datagram, long nowNs) {
        if (!SessionHeader.matches(datagram.buffer)) {
            if (isOnSocketInUse(datagram)) { // Another of the name's addresses may be another server.
                requireNonNull(handshake).onDatagram(datagram, nowNs);
            }
        } else if (SessionHeader.connectionId(datagram.buffer) != id) {
            return false;
        } else if (session == null) {
            return holdUntilOpen(datagram);
        } else {
            session.onDatagram(datagram, nowNs);
        }
        return true;
    }

    @Override
    public void onAgreed(Agreement agreement) {
        session = NativeSession.create(table.context(), builder, handle, agreement, false, endpoint.nowNs());
        if (agreement.capabilities().has(Capabilities.REDIRECT)) {
            session.redirects.enable(dialer);
        }
        session.searchPathsWith(this);
        open(session);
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
    protected void onClosed() {

        if (handshake != null) {
            handshake.cancel();
        }
    }
}
