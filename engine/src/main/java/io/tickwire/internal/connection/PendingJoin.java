package io.tickwire.internal.connection;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.Handler;
import io.tickwire.Security;
import io.tickwire.Timing;
import io.tickwire.Token;
import io.tickwire.internal.events.EventDispatcher;
import io.tickwire.internal.events.JoinCall;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.support.Time;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A client that holds a seat while the application decides. Exactly one answer goes to its wire, on the agent. */
public final class PendingJoin extends ScheduledTask implements JoinCall {
    /** The wire's side of a join. */
    public interface Client {
        /** Makes the connection that an acceptance opens. Any thread may call. */
        ConnectionHandle newHandle(InetSocketAddress remote);

        /** Opens the connection, and runs {@code leaveSeat} when it ends. */
        Session accept(ConnectionHandle handle, Runnable leaveSeat);

        void refuse(String reason);
    }

    /** How often to look whether the application has seen the end of the connection that this one replaces. */
    private static final long VACANCY_CHECK_NS = Time.MILLISECOND_NS;

    private final AtomicBoolean answered = new AtomicBoolean();
    private final SessionTable table;
    private final SessionContext context;
    private final JoinGate.Seat seat;
    private final long deadlineNs;
    private final InetSocketAddress remoteAddress;
    private final byte[] payload;
    private final Optional<Token> token;
    private final Client client;
    private volatile @Nullable ConnectionHandle accepted;
    private volatile @Nullable CloseReason refusal;
    /** The accepted connection, while it waits for its seat to be vacated. */
    private @Nullable ConnectionHandle successor;

    private List<ConnectionHandle> predecessors = List.of();

    PendingJoin(
            SessionTable table,
            JoinGate.Seat seat,
            InetSocketAddress remoteAddress,
            byte[] payload,
            @Nullable Token token,
            Client client) {
        this.table = table;
        this.context = table.context();
        this.seat = seat;
        this.remoteAddress = remoteAddress;
        this.payload = payload;
        this.token = Optional.ofNullable(token);
        this.client = client;
        table.addHandshake(this);
        deadlineNs = context.clock.nowNs() + context.settings.nanos(Timing.CONNECT_TIMEOUT);
        context.scheduler.runAt(this, deadlineNs);
    }

    /** Puts the join to {@link Handler#onJoin}. Only the agent calls this. */
    public void ask() {
        EventDispatcher dispatcher = context.queues.firstRoom.dispatcher;
        if (dispatcher.waitingJoins() >= context.settings.get(Security.MAX_HANDSHAKES)) {
            refuse("the server is not answering joins");
        } else {
            dispatcher.post(this);
        }
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public byte[] payload() {
        return payload.clone();
    }

    @Override
    public Optional<Token> token() {
        return token;
    }

    @Override
    public boolean isWaiting() {
        return refusal == null;
    }

    /** The game may have reserved a seat for this client, so an acceptance that comes too late gets a close event. */
    @Override
    public void accept(@Nullable Object attachment) {
        if (answered.compareAndSet(false, true)) {
            ConnectionHandle handle = client.newHandle(remoteAddress);
            handle.attach(attachment);
            token.ifPresent(handle::setToken);
            accepted = handle;
            if (!context.queues.commands.submit(() -> open(handle))) {
                handle.closeUnopened(CloseReason.Cause.CLOSED, "the endpoint is closed");
            }
        }
    }

    private void open(ConnectionHandle handle) {
        CloseReason refused = refusal;
        long nowNs = context.clock.nowNs();
        if (refused == null && successor == null) {
            predecessors =
                    seat.accept(handle, () -> turnAway(CloseReason.Cause.REPLACED, JoinGate.REPLACED_TEXT), nowNs);
            refused = refusal;
        }
        successor = null;
        if (refused != null) {
            handle.closeUnopened(refused.cause(), refused.text());
        } else if (predecessors.stream().allMatch(old -> old.events().isCloseTold())) {
            endWait();
            seat.occupy(client.accept(handle, seat::leave));
        } else {
            successor = handle;
            context.scheduler.runAt(this, nowNs + VACANCY_CHECK_NS);
        }
    }

    @Override
    public void refuse(String reason) {
        requireNonNull(reason, "reason");
        if (answered.compareAndSet(false, true)) {
            context.queues.commands.submit(() -> turnAway(CloseReason.Cause.REFUSED, reason));
        }
    }

    @Override
    protected int run(long nowNs, int budget, boolean bulkAllowed) {
        if (successor != null && nowNs < deadlineNs) {
            open(successor);
        } else {
            turnAway(CloseReason.Cause.CONNECT_TIMED_OUT, "the server did not decide in time");
        }
        return 0;
    }

    @Override
    public void abort(CloseReason reason, long nowNs) {
        turnAway(CloseReason.Cause.REFUSED, Objects.requireNonNullElse(table.drainReason(), "the server is closing"));
    }

    private void turnAway(CloseReason.Cause cause, String text) {
        if (table.isHandshaking(this)) {
            refusal = new CloseReason(cause, text, false);
            endWait();
            seat.leave();
            client.refuse(text);
            if (successor != null) {
                open(successor);
            }
        }
    }

    private void endWait() {
        table.removeHandshake(this);
        context.scheduler.runAt(this, Time.NEVER);
        seat.endWait();
    }

    @Override
    public void onHandlerFailed(CloseReason failure) {
        ConnectionHandle handle = accepted;
        if (handle != null) {
            handle.fail(failure);
        }
    }

    @Override
    public String toString() {
        return "JoinRequest[" + remoteAddress + token.map(held -> ", " + held).orElse("") + "]";
    }
}
