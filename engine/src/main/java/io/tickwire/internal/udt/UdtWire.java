package io.tickwire.internal.udt;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Security;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.internal.connection.AddressRace;
import io.tickwire.internal.connection.SessionTable;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import io.tickwire.udt.Udt;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The UDT wire of one endpoint: it dials, and once it is turned on it answers handshakes and routes by socket id. */
public final class UdtWire implements Service {

    private final ServiceContext services;
    private final SessionTable table;
    private final AtomicReference<@Nullable UdtJoins> listener = new AtomicReference<>();

    public UdtWire(ServiceContext services, SessionTable table) {
        this.services = services;
        this.table = table;
    }

    public static UdtWire of(Endpoint endpoint) {
        return ServiceContext.of(endpoint).get(UdtWire.class);
    }

    /** Takes clients from now on, on the port at {@code address}. Any thread may call. */
    public void listen(InetSocketAddress address, List<Udt.Mode> modes) {
        Settings settings = services.settings();
        UdtTerms.check(settings);
        if (!settings.get(Security.TOKEN_ISSUERS).isEmpty() && !settings.get(Security.ALLOW_GUESTS)) {
            throw new IllegalStateException(
                    "UDT cannot carry the tokens that this server demands; set " + Security.ALLOW_GUESTS);
        }
        if (!listener.compareAndSet(null, new UdtJoins(table, modes))) {
            throw new IllegalStateException("UDT is already on at " + address);
        }
    }

    /** Starts a handshake from a socket of its own, and returns at once. Any thread may call. */
    public Connection dial(InetSocketAddress address, Udt.Mode mode) {
        UdtTerms.check(services.settings());
        Require.between("port", address.getPort(), 1, 0xFFFF);
        ConnectionHandle handle = UdtTerms.newHandle(table.context(), mode, address);
        new AddressRace(services, table, handle, race -> new UdtDialing(race, mode)).start();
        return handle;
    }

    @Override
    public boolean onDatagram(Datagram datagram, long nowNs) {
        UdtJoins joins = listener.get();
        if (joins == null || !UdtHeader.matches(datagram.buffer, datagram.length())) {
            return false;
        }
        int destination = UdtHeader.destination(datagram.buffer);
        if (destination == 0) {
            joins.onHandshake(datagram, nowNs);
        } else if (table.get(destination) instanceof UdtSession session && session.isFrom(datagram)) {
            session.onDatagram(datagram, nowNs);
        } else {
            table.context().counters.increment(Count.DROPPED_UNKNOWN_CONNECTION);
        }
        return true;
    }

    @Override
    public int doWork(long nowNs) {
        UdtJoins joins = listener.get();
        return joins == null ? 0 : joins.expire(nowNs);
    }

    @Override
    public long nextWorkNs() {
        UdtJoins joins = listener.get();
        return joins == null ? Time.NEVER : joins.nextExpiryNs();
    }
}
