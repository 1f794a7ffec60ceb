package io.tickwire.internal.nativewire.handshake;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Protocol;
import io.tickwire.Security;
import io.tickwire.codec.handshake.AnswerBody;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.codec.handshake.JoinBody;
import io.tickwire.internal.connection.PendingJoin;
import io.tickwire.internal.connection.Session;
import io.tickwire.internal.connection.SessionTable;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.security.KeyExchange;
import io.tickwire.internal.security.token.SignedToken;
import io.tickwire.internal.security.token.TokenGate;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Takes a join whose keys are agreed to its answer: the server's own checks, then the application's. */
final class JoinChecks {
    private static final byte[] NO_PROTOCOL = {};
    /** A join that found the server full has changed nothing, so it may be forgotten early to answer the next. */
    private static final long SHORT_MEMORY_NS = 500 * Time.MILLISECOND_NS;

    private final ServiceContext context;
    private final SessionTable table;
    private final HandshakeServer.Sessions sessions;
    private final JoinTable joins;
    private final TokenGate tokens;
    private final RestartNotices restarts;
    private final HandshakePackets packets;
    private final byte[] protocolSummary;
    private final byte[] protocolDigest;
    private final Terms terms;

    private final Capabilities offered;

    JoinChecks(
            ServiceContext context,
            Protocol protocol,
            SessionTable table,
            HandshakeServer.Sessions sessions,
            JoinTable joins,
            TokenGate tokens,
            RestartNotices restarts) {
        this.context = context;
        this.table = table;
        this.sessions = sessions;
        this.joins = joins;
        this.tokens = tokens;
        this.restarts = restarts;
        packets = HandshakePackets.of(context);
        protocolSummary = ProtocolSummary.encode(protocol);
        protocolDigest = ProtocolSummary.digest(protocol);
        Settings settings = context.settings();
        terms = Terms.of(settings);

        offered = Terms.capabilities(settings, packets.ciphers, settings.get(Security.ALLOW_AES_GCM));
    }

    void consider(Join join) {
        if (!Arrays.equals(join.opened().body().protocolDigest(), protocolDigest)) {
            refuse(join, HandshakeBodies.reason(Cause.INCOMPATIBLE, "the protocols differ"), protocolSummary);
            return;
        }
        long nowMs = context.host().epochMillis();
        CloseReason refused = reasonToRefuse(join, nowMs);
        if (refused != null) {
            refuse(join, refused, NO_PROTOCOL);
            return;
        }
        SignedToken token = join.opened().token();
        long waitMs = token == null ? 0 : tokens.waitMs(token, nowMs);
        if (waitMs > 0) {
            join.stage = Join.Stage.TOKEN_DATE;
            joins.schedule(join, context.nowNs() + waitMs * Time.MILLISECOND_NS);
            return;
        }
        join.stage = Join.Stage.DECISION;
        joins.schedule(join, Time.NEVER);
        PendingJoin pending = table.gate()
                .reserve(
                        join.share,
                        join.route.remote.toSocketAddress(),
                        join.opened().body().payload(),
                        token == null ? null : token.token(),
                        new Client(join));
        Callable<?> record = token == null ? null : tokens.spend(token, nowMs);
        if (record == null) {
            pending.ask();
        } else {
            Background.run(
                    context, record, done -> pending.ask(), () -> pending.refuse("the server cannot record tokens"));
        }
    }

    /** A token is not spent by any of these, so a client that finds the server full may use it again. */
    private @Nullable CloseReason reasonToRefuse(Join join, long nowMs) {
        JoinBody body = join.opened().body();
        SignedToken token = join.opened().token();
        CloseReason refused = HandshakeBodies.reasonToRefuse(body.greeting(), "client");
        if (refused == null) {
            refused = token == null
                    ? tokens.reasonToRefuseGuest(body.token().length > 0)
                    : tokens.reasonToRefuse(token, nowMs);
        }
        return refused != null
                ? refused
                : table.gate().reasonToRefuse(join.share, token == null ? null : token.token());
    }

    private final class Client implements PendingJoin.Client {
        private final Join join;

        Client(Join join) {
            this.join = join;
        }

        @Override
        public ConnectionHandle newHandle(InetSocketAddress remote) {
            return sessions.newHandle(remote);
        }

        @Override
        public Session accept(ConnectionHandle handle, Runnable leaveSeat) {
            return welcome(join, handle, leaveSeat);
        }

        @Override
        public void refuse(String reason) {
            JoinChecks.this.refuse(join, HandshakeBodies.reason(Cause.REFUSED, reason), NO_PROTOCOL);
        }
    }

    private Session welcome(Join join, ConnectionHandle handle, Runnable leaveSeat) {
        JoinBody body = join.opened().body();
        KeyExchange exchange = join.opened().exchange();
        Capabilities agreed = offered.intersect(body.capabilities());
        int localId = table.reserveId();
        byte[] restartKey = restarts.register(join.route, join.serial);
        answer(
                join,
                new AnswerBody.Welcome(
                        HandshakeBodies.greeting(localId, terms), agreed, restarts.runId(), join.serial, restartKey));
        context.counters().increment(Count.JOINS_ACCEPTED);
        Agreement agreement = new Agreement(
                localId,
                body.greeting().connectionId(),
                join.route.copy(),
                exchange.protection(packets.ciphers, Terms.suite(agreed)),
                join.datagramBytes,
                HandshakeBodies.termsOf(body.greeting()),
                agreed,
                Math.min(Integer.toUnsignedLong(body.rttMicros()) * Time.MICROSECOND_NS, join.rttBoundNs));
        // An ended session repeats its close while it lingers, and only a welcomed client can read that.
        Runnable onGone = () -> {
            join.withdrawAnswer();
            restarts.forget(join.serial);
        };
        return sessions.open(agreement, handle, leaveSeat, onGone);
    }

    private void refuse(Join join, CloseReason reason, byte[] protocol) {
        context.counters().increment(Count.JOINS_REFUSED);
        answer(join, HandshakeBodies.refusal(reason, protocol));
        if (reason.cause() == Cause.SERVER_FULL && table.gate().quotas.isHeapShort()) {
            joins.schedule(join, context.nowNs() + SHORT_MEMORY_NS);
        }
    }

    private void answer(Join join, AnswerBody body) {
        join.answer(body);
        join.share.endHandshake();
        joins.schedule(join, context.nowNs() + Cookies.LIFETIME_NS);
        join.sendAnswer(packets);
    }
}
