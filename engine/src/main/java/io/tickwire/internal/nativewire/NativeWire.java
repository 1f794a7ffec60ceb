package io.tickwire.internal.nativewire;

import static java.util.Objects.requireNonNull;

import io.tickwire.Connection;
import io.tickwire.Key;
import io.tickwire.Limits;
import io.tickwire.Protocol;
import io.tickwire.Security;
import io.tickwire.Security.CipherCode;
import io.tickwire.Ticket;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.codec.session.StreamNotice;
import io.tickwire.internal.connection.AddressRace;
import io.tickwire.internal.connection.Session;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.connection.SessionTable;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.handshake.Agreement;
import io.tickwire.internal.nativewire.handshake.HandshakeClient;
import io.tickwire.internal.nativewire.handshake.HandshakeServer;
import io.tickwire.internal.path.PathMtu;
import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.cipher.Protection;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.service.SystemChannels;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The native wire of one endpoint: it dials, and on a server it answers handshakes and routes by connection id. */
public final class NativeWire implements Service, HandshakeServer.Sessions {

    private final ServiceContext services;
    private final SessionTable table;
    private final SessionContext context;
    private final ChannelTable channels;
    private final DatagramBuilder builder;
    private final Ciphers ciphers;
    private @Nullable HandshakeServer server;

    public NativeWire(ServiceContext services, SessionTable table, Protocol protocol) {
        this.services = services;
        this.table = table;
        context = table.context();
        channels = new ChannelTable(protocol, SystemChannels.ALL);
        builder = new DatagramBuilder(context.sendBuffer);
        CipherCode wanted = services.settings().get(Security.CIPHER_CODE);
        // A simulation must put the same bytes on the wire on every machine.
        boolean simulated = wanted == CipherCode.AUTO && !services.host().canBlock();
        ciphers = Ciphers.open(
                simulated ? CipherCode.JAVA : wanted,
                services.directMemory(),
                services.host().log());
        services.singleton(Ciphers.class, () -> ciphers);
        HandshakeClient.prepare(services);
    }

    static Framing framing(int datagramBytes, int tagBytes, int maxMessageBytes) {
        int blockBytes = datagramBytes - SessionHeader.BYTES - DataFrame.BLOCK_HEADER_BYTES - tagBytes;
        return new Framing(blockBytes, Framing.Style.PACKED, maxMessageBytes);
    }

    /** Returns the sizes that hold for a peer with the smallest datagrams. */
    private static Framing smallestFraming(Settings settings) {
        return framing(PathMtu.BASE_BYTES, Protection.MAX_TAG_BYTES, settings.get(Limits.MAX_MESSAGE_BYTES));
    }

    public Protocol protocol() {
        return channels.protocol();
    }

    public CipherCode cipherCode() {
        return ciphers.code();
    }

    /** Takes clients from now on, in plaintext if there is no key. It must be called before the agent starts. */
    public void listen(@Nullable Key key) {
        server = new HandshakeServer(services, channels.protocol(), key, table, this);
    }

    /** Starts a handshake from a socket of its own, and returns at once. Any thread may call. */
    public Connection dial(Ticket ticket, byte[] joinPayload) {
        return dial(ticket, joinPayload, handle -> {});
    }

    private ConnectionHandle dial(Ticket ticket, byte[] joinPayload, Consumer<ConnectionHandle> prepare) {
        HandshakeClient.check(ticket, joinPayload);
        ConnectionHandle handle = newHandle(ticket.address());
        byte[] payload = joinPayload.clone();
        prepare.accept(handle);
        new AddressRace(services, table, handle, race -> new NativeDialing(race, builder, ticket, payload, this::dial))
                .orThrough(ticket.gateway())
                .start();
        return handle;
    }

    @Override
    public ConnectionHandle newHandle(InetSocketAddress remote) {
        return new ConnectionHandle(context.queues, channels, smallestFraming(context.settings), remote);
    }

    @Override
    public Session open(Agreement agreement, ConnectionHandle handle, Runnable onEnded, Runnable onGone) {
        Session session = NativeSession.create(context, builder, handle, agreement, true, services.nowNs());
        if (agreement.capabilities().has(Capabilities.REDIRECT)) {
            session.redirects.enable(null);
        }
        table.add(session, onEnded, onGone);
        return session;
    }

    @Override
    public boolean onDatagram(Datagram datagram, long nowNs) {
        HandshakeServer handshakes = requireNonNull(server);
        if (!SessionHeader.matches(datagram.buffer)) {
            return onStreamNotice(datagram, nowNs) || handshakes.onDatagram(datagram, nowNs);
        }
        int id = SessionHeader.connectionId(datagram.buffer);
        if (table.get(id) instanceof NativeSession session) {
            session.onDatagram(datagram, nowNs);
        } else {
            context.counters.increment(Count.DROPPED_UNKNOWN_CONNECTION);
            handshakes.onUnknownConnection(datagram, id, nowNs);
        }
        return true;
    }

    private boolean onStreamNotice(Datagram datagram, long nowNs) {
        boolean notice = StreamNotice.matches(datagram.buffer);
        if (notice && table.get(StreamNotice.connectionId(datagram.buffer)) instanceof NativeSession session) {
            session.onStreamNotice(datagram.route, nowNs);
        }
        return notice;
    }

    @Override
    public int doWork(long nowNs) {
        return server == null ? 0 : server.doWork(nowNs);
    }

    @Override
    public long nextWorkNs() {
        return server == null ? Time.NEVER : server.nextWorkNs();
    }

    @Override
    public void close() {
        ciphers.close();
        if (server != null) {
            server.close();
        }
    }
}
