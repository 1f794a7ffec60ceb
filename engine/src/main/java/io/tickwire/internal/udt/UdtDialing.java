package io.tickwire.internal.udt;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.codec.udt.UdtHandshake;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.internal.connection.AddressRace;
import io.tickwire.internal.connection.Dialing;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import io.tickwire.udt.Udt;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The client's side of UDT's handshake: a hello for a cookie, then a request that carries it. */
final class UdtDialing extends Dialing {
    private static final long REPEAT_NS = 250 * Time.MILLISECOND_NS;

    /** A listener meets a stale cookie with silence, so after this many unanswered requests we fetch a new one. */
    private static final int REQUESTS_PER_COOKIE = 4;

    private final Udt.Mode mode;
    private final UdtHandshake own = new UdtHandshake();
    private final UdtHandshake peer = new UdtHandshake();
    private @Nullable Route route;
    private @Nullable UdtSession session;
    private LongSupplier deadlineNs = () -> Time.NEVER;
    private long sentNs;
    private long repeatNs;
    private long rttNs;
    private int requests;

    UdtDialing(AddressRace race, Udt.Mode mode) {
        super(race);
        this.mode = mode;
    }

    @Override
    protected void beginHandshake(Route toServer, int id, LongSupplier giveUpNs, long nowNs) {
        Settings settings = endpoint.settings();
        long fixedSequence = settings.get(SessionContext.FIRST_SEQUENCE);
        route = toServer;
        deadlineNs = giveUpNs;
        own.version = UdtHandshake.VERSION;
        own.socketType = UdtTerms.socketType(mode);
        own.firstSequence = UdtHeader.narrow(
                fixedSequence != 0 ? fixedSequence : endpoint.host().random().nextInt());
        own.mssBytes = settings.get(Udt.MSS_BYTES);
        own.flowWindowPackets = settings.get(Udt.FLOW_WINDOW_PACKETS);
        own.request = UdtHandshake.HELLO;
        own.socketId = id;
        UdtTerms.setPeerIp(own, toServer.remote);
    }

    @Override
    protected long continueHandshake(long nowNs) {
        if (session != null) {
            return Time.NEVER;
        }
        if (nowNs >= deadlineNs.getAsLong()) {
            fail(
                    CloseReason.Cause.CONNECT_TIMED_OUT,
                    rttNs == 0 ? "no UDT listener answered" : "the server did not decide");
            return Time.NEVER;
        }
        if (nowNs >= repeatNs) {
            if (own.request == UdtHandshake.CONFIRM && ++requests > REQUESTS_PER_COOKIE) {
                own.request = UdtHandshake.HELLO;
                own.cookie = 0;
            }
            UnsafeBuffer buffer = table.context().sendBuffer;
            requireNonNull(route).send(buffer, 0, own.write(buffer, 0));
            sentNs = sentNs == 0 ? nowNs : sentNs;
            repeatNs = nowNs + REPEAT_NS;
        }
        return Math.min(repeatNs, deadlineNs.getAsLong());
    }

    @Override
    protected boolean onDatagram(Datagram datagram, long nowNs) {
        if (!UdtHeader.matches(datagram.buffer, datagram.length())
                || UdtHeader.destination(datagram.buffer) != own.socketId
                || !datagram.route.remote.equals(requireNonNull(route).remote)) {
            return false;
        }
        if (session != null) {
            session.onDatagram(datagram, nowNs);
            return true;
        }
        if (!UdtHeader.isControl(datagram.buffer)) {
            return holdUntilOpen(datagram); // libudt would not resend it for as long as this end keeps talking.
        }
        if (!peer.read(datagram.buffer, datagram.length()) || peer.firstSequence != own.firstSequence) {
            return false;
        }
        rttNs = rttNs == 0 ? Math.max(1, nowNs - sentNs) : rttNs;
        onServerReplied();
        if (peer.request != UdtHandshake.HELLO) {
            onAnswer(nowNs);
        } else if (own.request == UdtHandshake.HELLO) {
            own.request = UdtHandshake.CONFIRM;
            own.cookie = peer.cookie;
            requests = 0;
            repeatNs = nowNs;
            onDue();
        }
        return true;
    }

    private void onAnswer(long nowNs) {
        if (peer.request != UdtHandshake.CONFIRM) {
            String type = mode.name().toLowerCase(Locale.ROOT);
            fail(
                    CloseReason.Cause.REFUSED,
                    "UDT gives no reason; the server may be full, or not take " + type + " mode");
        } else if (!UdtTerms.areUsable(peer) || peer.socketType != own.socketType) {
            fail(
                    CloseReason.Cause.INCOMPATIBLE,
                    "the server's UDT version, socket type, MSS or flow window is unusable");
        } else {
            UdtTerms terms = UdtTerms.of(requireNonNull(route), mode, own.socketId, peer, endpoint.settings(), rttNs);
            session = new UdtSession(table.context(), handle, terms, false, nowNs);

            open(session);
        }
    }
}
