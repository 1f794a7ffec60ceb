package io.tickwire.internal.agent;

import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.connection.NativeSession;
import io.tickwire.internal.handshake.Listener;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.support.Counters;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Tells the listening socket's datagrams apart by their first bytes, and passes each to its session or service. */
final class Router implements Receiver {
    static final String DROPPED_UNKNOWN_CONNECTION = "dropped_unknown_connection";

    private final SessionTable table;
    private final Listener listener;
    private final List<Service> services;
    private final AtomicLong droppedUnknownConnection;
    private final AtomicLong droppedUnknownFormat;

    Router(SessionTable table, Listener listener, List<Service> services, Counters counters) {
        this.table = table;
        this.listener = listener;
        this.services = services;
        droppedUnknownConnection = counters.named(DROPPED_UNKNOWN_CONNECTION);
        droppedUnknownFormat = counters.named("dropped_unknown_format");
    }

    @Override
    public void onDatagram(Datagram datagram) {
        long nowNs = table.context().timeOf(datagram);
        if (SessionHeader.matches(datagram.buffer)) {
            int id = SessionHeader.connectionId(datagram.buffer);
            if (table.get(id) instanceof NativeSession session) {
                session.onDatagram(datagram, nowNs);
            } else {
                droppedUnknownConnection.incrementAndGet();
                listener.onUnknownConnection(datagram, id, nowNs);
            }
            return;
        }
        for (int i = 0; i < services.size(); i++) {
            if (services.get(i).onDatagram(datagram, nowNs)) {
                return;
            }
        }
        droppedUnknownFormat.incrementAndGet();
    }
}
