package io.tickwire.internal.nativewire.handshake;

import io.tickwire.Key;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.codec.handshake.Cookie;
import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.JoinBody;
import io.tickwire.codec.handshake.JoinPacket;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.internal.connection.AddressQuotas;
import io.tickwire.internal.connection.Session;
import io.tickwire.internal.connection.SessionTable;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.security.KeyExchange;
import io.tickwire.internal.security.NoiseNk;
import io.tickwire.internal.security.PlainExchange;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.TextForm;
import io.tickwire.internal.security.token.TokenGate;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The server's side of the handshake. It keeps nothing, and agrees no key, until a cookie has proven an address. */
public final class HandshakeServer {
    /** Makes the connections of clients that are let in. */
    public interface Sessions {
        /** Any thread may call. */
        ConnectionHandle newHandle(InetSocketAddress remote);

        Session open(Agreement agreement, ConnectionHandle handle, Runnable onEnded, Runnable onGone);
    }

    private static final int TIMER_BUDGET = 64;
    private static final byte[] NO_KEY = {};

    private final ServiceContext context;
    private final byte[] secret;
    private final byte[] publicKey;
    private final HandshakePackets packets;
    private final Cookies cookies;
    private final AddressQuotas quotas;
    private final JoinTable joins = new JoinTable();
    private final TokenGate tokens;
    private final RestartNotices restarts;
    private final JoinChecks checks;
    private long nextSerial;

    /**
     * Prepares a server, which speaks plaintext if it has no key.
     *
     * @throws IllegalArgumentException if settings contradict each other
     * @throws UncheckedIOException if the file of spent tokens cannot be used
     */
    public HandshakeServer(
            ServiceContext context, Protocol protocol, @Nullable Key key, SessionTable table, Sessions sessions) {
        this.context = context;
        secret = key == null ? NO_KEY : TextForm.SERVER_SECRET.decodeKey(key.encode());
        publicKey = key == null ? NO_KEY : key.publicKey().bytes();
        tokens = new TokenGate(context.settings(), key != null, context.host());
        packets = HandshakePackets.of(context);
        cookies = new Cookies(context, publicKey);
        quotas = table.gate().quotas;
        restarts = new RestartNotices(context, secret);
        checks = new JoinChecks(context, protocol, table, sessions, joins, tokens, restarts);
    }

    public boolean onDatagram(Datagram datagram, long nowNs) {
        if (datagram.length() == 0 || !PacketType.isHandshake(datagram.buffer.getByte(0))) {
            return false;
        }
        PacketType type = packets.check(datagram.buffer);
        if (type != null) {
            switch (type) {
                case HELLO -> cookies.onHello(datagram, nowNs);
                case JOIN -> onJoin(datagram, nowNs);
                case RUN_QUERY -> restarts.onQuery(datagram);
                default -> packets.counters.increment(Count.HANDSHAKE_IGNORED);
            }
        }
        return true;
    }

    /** Takes a session datagram whose connection id is not in the table. */
    public void onUnknownConnection(Datagram datagram, int connectionId, long nowNs) {
        restarts.onUnknownConnection(datagram, connectionId, nowNs);
    }

    private void onJoin(Datagram packet, long nowNs) {
        Join known = joins.find(Cookie.id(packet.buffer));
        if (known != null && known.route.remote.equals(packet.route.remote)) {
            packets.counters.increment(Count.HANDSHAKE_IGNORED);
            if (known.isRepeatedBy(packet)) {
                known.sendAnswer(packets);
            }
        } else if (known != null && known.isRepeatedBy(packet) && known.mayAnswerElsewhere(packet)) {
            // The client may have changed its address. If it were told to start again, it would find its token spent.
            packets.counters.increment(Count.HANDSHAKE_IGNORED);
            known.sendAnswerTo(packet.route, packets);
        } else if (cookies.accept(packet, nowNs)) {
            AddressQuotas.Share share = known == null ? quotas.startJoin(packet.route.remote) : null;
            if (share == null) {
                context.counters().increment(Count.HANDSHAKE_THROTTLED);
            } else {
                start(new Join(nextSerial++, packet, share, nowNs), packet.buffer);
            }
        }
    }

    private void start(Join join, DirectBuffer packet) {
        joins.add(join);
        byte[] prologue = JoinPacket.prologue(packet);
        byte[] message = HandshakeHeader.rest(packet, JoinPacket.MESSAGE_OFFSET);
        Background.run(context, () -> open(prologue, message), opened -> onOpened(join, opened), () -> onForged(join));
    }

    /** Runs in the background. */
    private Join.Opened open(byte[] prologue, byte[] message) throws GeneralSecurityException {
        KeyExchange exchange = secret.length == 0
                ? new PlainExchange(prologue, false)
                : NoiseNk.server(
                        prologue,
                        secret,
                        publicKey,
                        Secrets.random(context.host().random()));
        JoinBody body = JoinBody.decode(exchange.read(message));
        if (body.token().length + body.payload().length > Ticket.MAX_JOIN_BYTES) {
            throw new GeneralSecurityException("the join is too long");
        }
        return new Join.Opened(exchange, body, tokens.verify(body.token()));
    }

    private void onOpened(Join join, Join.Opened opened) {
        join.opened(opened);
        checks.consider(join);
    }

    /**
     * Forgets a forged join but leaves its cookie valid. Otherwise an altered copy that arrived first would lock the
     * real client out.
     */
    private void onForged(Join join) {
        packets.counters.increment(Count.HANDSHAKE_FORGED);
        join.share.endHandshake();
        joins.forget(join);
    }

    public int doWork(long nowNs) {
        int work = 0;
        for (; work < TIMER_BUDGET && nextWorkNs() <= nowNs; work++) {
            Join join = joins.next();
            if (join.stage == Join.Stage.TOKEN_DATE) {
                checks.consider(join);
            } else {
                joins.forget(join);
            }
        }
        return work;
    }

    public long nextWorkNs() {
        return joins.nextDueNs();
    }

    public void close() {
        tokens.close();
    }
}
