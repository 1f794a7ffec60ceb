package io.tickwire.internal.nativewire.handshake;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.Timing;
import io.tickwire.codec.handshake.AnswerBody;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.JoinBody;
import io.tickwire.codec.handshake.JoinPacket;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.security.KeyExchange;
import io.tickwire.internal.security.NoiseNk;
import io.tickwire.internal.security.PlainExchange;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.X25519;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Time;
import java.security.GeneralSecurityException;
import java.util.function.LongSupplier;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The client's side of one handshake, and afterwards its watch for a restart of the server. For the agent alone. */
public final class HandshakeClient {
    /** Hears how the handshake goes, on the agent. */
    public interface Outcome {
        /** A server has answered the hello, and is about to be sent the join. */
        void onServerReplied();

        void onAgreed(Agreement agreement);

        /** The handshake failed or, after {@link #onAgreed}, the server has forgotten the connection. */
        void onEnded(CloseReason reason);

        /** Asks for a call of {@link HandshakeClient#doWork}. */
        void onDue();
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Attempt(HelloExchange.CookieReply reply, long nonce, KeyExchange exchange, byte[] message) {}

    private final ServiceContext context;
    private final HandshakePackets packets;
    private final Protocol protocol;
    private final Ticket ticket;
    private final int localId;
    private final Route route;
    private final Outcome outcome;
    private final LongSupplier deadlineNs;
    private byte[] joinPayload;

    // At most one of these three is set. None is while a join is being sealed, and after the end.
    private @Nullable HelloExchange hello;
    private @Nullable Attempt attempt;
    private @Nullable RestartWatch watch;

    private HandshakeBackoff joins = new HandshakeBackoff(Time.NEVER, 0);
    private long startAgainNs = Time.NEVER;
    private boolean readingAnswer;
    private boolean heardServer;
    private boolean ended;

    public HandshakeClient(
            ServiceContext context,
            Protocol protocol,
            Ticket ticket,
            byte[] joinPayload,
            int localId,
            Route route,
            Outcome outcome,
            LongSupplier deadlineNs,
            long nowNs) {
        this.context = context;
        this.protocol = protocol;
        this.ticket = ticket;
        this.joinPayload = joinPayload;
        this.localId = localId;
        this.route = route;
        this.outcome = outcome;
        packets = HandshakePackets.of(context);
        this.deadlineNs = deadlineNs;
        startHello(nowNs);
    }

    /** Makes what all handshakes share, ahead of a dial that may begin while its endpoint closes. */
    public static void prepare(ServiceContext context) {
        HandshakePackets.of(context);
    }

    /** Throws if the JDK cannot encrypt, or the payload does not fit beside the ticket's token. Any thread may call. */
    public static void check(Ticket ticket, byte[] joinPayload) {
        if (!ticket.isPlaintext()) {
            X25519.require();
        }
        int tokenBytes = ticket.signedToken().length;
        String name =
                tokenBytes == 0 ? "joinPayload bytes" : "joinPayload bytes (beside a token of " + tokenBytes + ")";
        Require.between(name, joinPayload.length, 0, Ticket.MAX_JOIN_BYTES - tokenBytes);
    }

    private void startHello(long startNs) {
        attempt = null;
        startAgainNs = Time.NEVER;
        long nonce = context.host().random().nextLong();
        hello = new HelloExchange(packets, ticket, route, nonce, Terms.startBytes(context.settings()), startNs);
    }

    /** Takes any datagram of the connection's socket that is not a session's. */
    public void onDatagram(Datagram datagram, long nowNs) {
        PacketType type = packets.check(datagram.buffer);
        if (type == null) {
            return;
        }
        if (dispatch(type, datagram.buffer, nowNs)) {
            outcome.onDue();
        } else {
            packets.counters.increment(Count.HANDSHAKE_IGNORED);
        }
    }

    private boolean dispatch(PacketType type, DirectBuffer packet, long nowNs) {
        if (watch != null && type == PacketType.UNKNOWN) {
            watch.onHint(packet, nowNs);
        } else if (watch != null && type == PacketType.RUN_REPLY) {
            watch.onReply(packet, nowNs);
        } else if (hello != null && type == PacketType.COOKIE && echoes(packet, hello.nonce())) {
            hello.onCookie(packet, nowNs);
        } else if (hello != null && type == PacketType.VERSION && echoes(packet, hello.nonce())) {
            hello.onVersion(packet, nowNs);
        } else if (attempt == null || readingAnswer) {
            return false;
        } else if (type == PacketType.ANSWER && echoes(packet, attempt.nonce)) {
            readAnswer(attempt, HandshakeHeader.rest(packet, HandshakeHeader.BYTES));
        } else if (type == PacketType.RETRY && echoes(packet, attempt.nonce)) {
            // Anyone on the path can send this, so the real answer gets time to arrive.
            startAgainNs = Math.min(startAgainNs, nowNs + attempt.reply.rttNs() + HelloExchange.OVERRULE_NS);
        } else {
            return false;
        }
        return true;
    }

    private static boolean echoes(DirectBuffer packet, long nonce) {
        return HandshakeHeader.nonce(packet) == nonce;
    }

    /** Sends and repeats what is due. Returns when it is next due, or {@link Time#NEVER}. */
    public long doWork(long nowNs) {
        if (watch != null) {
            long dueNs = watch.doWork(nowNs);
            String verdict = watch.verdict();
            if (verdict != null) {
                end(HandshakeBodies.reason(Cause.RESET, verdict));
            }
            return dueNs;
        }
        if (!ended && nowNs >= deadlineNs.getAsLong()) {
            CloseReason failure = hello == null ? null : hello.failure();
            end(failure != null ? failure : timedOut());
        } else if (hello != null && hello.isSettled(nowNs)) {
            onHelloDone(hello);
        } else if (attempt != null && !readingAnswer && nowNs >= startAgainNs) {
            startHello(nowNs);
        }
        if (hello != null) {
            return Math.min(hello.doWork(nowNs), deadlineNs.getAsLong());
        }
        if (attempt != null) {
            if (joins.take(nowNs) && !readingAnswer) {
                packets.out.putBytes(0, attempt.reply.prologue());
                packets.send(route, JoinPacket.MESSAGE_OFFSET, attempt.message);
            }
            return Math.min(joins.dueNs(), deadlineNs.getAsLong());
        }
        return ended ? Time.NEVER : deadlineNs.getAsLong();
    }

    private CloseReason timedOut() {
        String timeout = " within " + Require.show(context.settings().get(Timing.CONNECT_TIMEOUT));
        String what = heardServer ? "the server replied, but did not answer the join" : "no reply from the server";
        return HandshakeBodies.reason(Cause.CONNECT_TIMED_OUT, what + timeout);
    }

    private void onHelloDone(HelloExchange done) {
        hello = null;
        HelloExchange.CookieReply reply = done.reply();
        if (reply == null) {
            end(requireNonNull(done.failure()));
            return;
        }
        heardServer = true;
        outcome.onServerReplied();
        byte[] payload = joinPayload;
        Background.run(
                context,
                () -> seal(reply, done.nonce(), payload),
                this::onSealed,
                () -> end(HandshakeBodies.reason(Cause.WRONG_KEY, "no secret can be agreed with the server's key")));
    }

    /** Runs in the background. */
    private Attempt seal(HelloExchange.CookieReply reply, long nonce, byte[] payload) throws GeneralSecurityException {
        KeyExchange exchange = ticket.isPlaintext()
                ? new PlainExchange(reply.prologue(), true)
                : NoiseNk.client(
                        reply.prologue(),
                        reply.serverKey(),
                        Secrets.random(context.host().random()));
        JoinBody body = new JoinBody(
                HandshakeBodies.greeting(localId, Terms.of(context.settings())),
                (int) Math.min(reply.rttNs() / Time.MICROSECOND_NS, Integer.MAX_VALUE),
                offered(),
                ProtocolSummary.digest(protocol),
                ticket.signedToken(),
                payload);
        return new Attempt(reply, nonce, exchange, exchange.write(body.encode()));
    }

    private Capabilities offered() {
        return Terms.capabilities(context.settings(), packets.ciphers, ticket.asksForAesGcm());
    }

    private void onSealed(Attempt sealed) {
        if (!ended) {
            attempt = sealed;
            joins = new HandshakeBackoff(0, sealed.reply.rttNs());
            outcome.onDue();
        }
    }

    private void readAnswer(Attempt answered, byte[] message) {
        readingAnswer = true;
        Background.run(
                context,
                () -> AnswerBody.decode(answered.exchange.read(message)),
                body -> onAnswer(answered, body),
                () -> {
                    readingAnswer = false;
                    packets.counters.increment(Count.HANDSHAKE_FORGED);
                });
    }

    private void onAnswer(Attempt answered, AnswerBody body) {
        if (body instanceof AnswerBody.Refusal refusal) {
            byte[] servers = refusal.protocol();
            String text = servers.length == 0 ? refusal.text() : ProtocolSummary.difference(protocol, servers);
            end(HandshakeBodies.reason(HandshakeBodies.causeOf(refusal), text));
        } else if (body instanceof AnswerBody.Welcome welcome && !ended) {
            CloseReason refused = HandshakeBodies.reasonToRefuse(welcome.greeting(), "server");
            if (refused == null) {
                agree(answered, welcome);
            } else {
                end(refused);
            }
        }
    }

    private void agree(Attempt answered, AnswerBody.Welcome welcome) {
        long rttNs = answered.reply.rttNs();
        Capabilities agreed = offered().intersect(welcome.capabilities());
        attempt = null;
        joinPayload = new byte[0];
        watch = new RestartWatch(packets, context.host().random(), route, welcome, rttNs);
        outcome.onAgreed(new Agreement(
                localId,
                welcome.greeting().connectionId(),
                route,
                answered.exchange.protection(packets.ciphers, Terms.suite(agreed)),
                answered.reply.datagramBytes(),
                HandshakeBodies.termsOf(welcome.greeting()),
                agreed,
                rttNs));
    }

    private void end(CloseReason reason) {
        if (!ended) {
            cancel();
            outcome.onEnded(reason);
        }
    }

    /** Stops for good, and reports nothing more. */
    public void cancel() {
        ended = true;
        hello = null;
        attempt = null;
        watch = null;
    }
}
