package io.tickwire.internal.udt;

import io.tickwire.Timing;
import io.tickwire.codec.udt.UdtHandshake;
import io.tickwire.internal.connection.AddressQuotas;
import io.tickwire.internal.connection.PendingJoin;
import io.tickwire.internal.connection.Session;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.connection.SessionTable;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import io.tickwire.udt.Udt;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The server's side of UDT's handshake. It remembers each answer, so that a repeated request changes nothing. */
final class UdtJoins {
    private record Identity(InetSocketAddress address, int socketId, int firstSequence) {}

    private final Map<Identity, UdtJoin> byClient = new HashMap<>();
    private final ArrayDeque<UdtJoin> byAge = new ArrayDeque<>();
    private final UdtHandshake incoming = new UdtHandshake();
    private final SessionTable table;
    private final SessionContext context;
    private final UdtCookies cookies;
    private final List<Udt.Mode> modes;
    /** A join outlives every cookie that its client got while waiting, so a late copy opens no second connection. */
    private final long memoryNs;

    UdtJoins(SessionTable table, List<Udt.Mode> modes) {
        this.table = table;
        this.modes = modes;
        context = table.context();
        cookies = new UdtCookies(context.random);
        memoryNs = context.settings.nanos(Timing.CONNECT_TIMEOUT) + UdtCookies.LIFETIME_NS;
    }

    void onHandshake(Datagram datagram, long nowNs) {
        // An answer addressed to socket 0 would be a hello itself, and two listeners would bounce it for ever.
        if (!incoming.read(datagram.buffer, datagram.length()) || incoming.socketId == 0) {
            context.counters.increment(Count.HANDSHAKE_MALFORMED);
        } else if (incoming.request == UdtHandshake.HELLO) {
            incoming.cookie = cookies.issue(datagram.route.remote, incoming, nowNs);
            datagram.route.send(context.sendBuffer, 0, incoming.write(context.sendBuffer, incoming.socketId));
        } else if (incoming.request == UdtHandshake.CONFIRM
                && cookies.isValid(datagram.route.remote, incoming, nowNs)) {
            onRequest(datagram, nowNs);
        } else {
            context.counters.increment(Count.HANDSHAKE_BAD_COOKIES);
        }
    }

    private void onRequest(Datagram datagram, long nowNs) {
        Identity client =
                new Identity(datagram.route.remote.toSocketAddress(), incoming.socketId, incoming.firstSequence);
        UdtJoin known = byClient.get(client);
        if (known != null) {
            known.repeatAnswer();
            return;
        }
        AddressQuotas.Share share = table.gate().quotas.startJoin(datagram.route.remote);
        if (share == null) {
            context.counters.increment(Count.HANDSHAKE_THROTTLED);
            return;
        }
        UdtJoin join = new UdtJoin(client, datagram, share, nowNs + memoryNs);
        byClient.put(client, join);
        byAge.add(join);
        if (modes.contains(join.mode)
                && incoming.socketType == UdtTerms.socketType(join.mode)
                && UdtTerms.areUsable(incoming)
                && table.gate().reasonToRefuse(share, null) == null) {
            table.gate()
                    .reserve(share, client.address(), new byte[0], null, join)
                    .ask();
        } else {
            join.refuse("");
        }
    }

    int expire(long nowNs) {
        int count = 0;
        for (; nextExpiryNs() <= nowNs; count++) {
            UdtJoin join = byAge.remove();
            byClient.remove(join.client);
            join.share.forgetJoin();
        }
        return count;
    }

    long nextExpiryNs() {
        return byAge.isEmpty() ? Time.NEVER : byAge.element().forgetNs;
    }

    private final class UdtJoin implements PendingJoin.Client {
        final Identity client;
        final Route route;
        final AddressQuotas.Share share;
        final long forgetNs;
        final Udt.Mode mode;
        /** The client's request, until it is turned into the answer. */
        private final UdtHandshake packet = new UdtHandshake();

        private boolean answered;

        UdtJoin(Identity client, Datagram request, AddressQuotas.Share share, long forgetNs) {
            this.client = client;
            this.route = request.route.copy();
            this.share = share;
            this.forgetNs = forgetNs;
            packet.read(request.buffer, request.length());
            mode = packet.socketType == UdtHandshake.STREAM ? Udt.Mode.STREAM : Udt.Mode.MESSAGE;
        }

        @Override
        public ConnectionHandle newHandle(InetSocketAddress remote) {
            return UdtTerms.newHandle(context, mode, remote);
        }

        @Override
        public Session accept(ConnectionHandle handle, Runnable leaveSeat) {
            UdtTerms terms = UdtTerms.of(route, mode, table.reserveId(), packet, context.settings, 0);
            packet.mssBytes = terms.mssBytes();
            packet.flowWindowPackets = context.settings.get(Udt.FLOW_WINDOW_PACKETS);
            packet.socketId = terms.localId();
            UdtTerms.setPeerIp(packet, route.remote);
            answer(Count.JOINS_ACCEPTED);
            Runnable onEnded = () -> {
                packet.request = UdtHandshake.REFUSED;
                leaveSeat.run();
            };
            Session session = new UdtSession(context, handle, terms, true, context.clock.nowNs());
            table.add(session, onEnded, () -> {});
            return session;
        }

        /** UDT has no place for the reason. */
        @Override
        public void refuse(String reason) {
            packet.request = UdtHandshake.REFUSED;
            answer(Count.JOINS_REFUSED);
        }

        private void answer(Count outcome) {
            context.counters.increment(outcome);
            answered = true;
            share.endHandshake();
            repeatAnswer();
        }

        void repeatAnswer() {
            if (answered) {
                route.send(context.sendBuffer, 0, packet.write(context.sendBuffer, client.socketId()));
            }
        }
    }
}
