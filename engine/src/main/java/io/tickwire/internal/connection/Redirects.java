package io.tickwire.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Connection;
import io.tickwire.Handler;
import io.tickwire.Redirect;
import io.tickwire.Ticket;
import io.tickwire.codec.session.RedirectFrame;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.support.Require;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection's redirects, between the application and the wire. Only one is under way at a time, so each thing that
 * crosses between their threads needs one field.
 */
public final class Redirects {
    /** Connects to the other server. */
    public interface Dialer {
        /** Passes the handle to {@code prepare} before it can have any event. */
        ConnectionHandle dial(Ticket ticket, byte[] joinPayload, Consumer<ConnectionHandle> prepare);
    }

    private static final AtomicReferenceFieldUpdater<Redirects, byte[]> OFFER =
            AtomicReferenceFieldUpdater.newUpdater(Redirects.class, byte[].class, "offer");

    private final ConnectionHandle handle;
    private boolean canOffer;
    private @Nullable Dialer dialer;
    private volatile boolean moved;

    /** On a server, the ticket's text, until the application has been told of a failure. */
    private volatile byte @Nullable [] offer;

    // On a client.
    private volatile @Nullable ConnectionHandle next;
    private volatile @Nullable CloseReason failure;
    private volatile boolean kicked;

    Redirects(ConnectionHandle handle) {
        this.handle = handle;
    }

    /** Turns redirects on before the connection opens: on a client with a dialer, and on a server with none. */
    public void enable(@Nullable Dialer clientDialer) {
        dialer = clientDialer;
        canOffer = clientDialer == null;
    }

    public boolean hasMoved() {
        return moved;
    }

    // The server's part.

    /** Starts a redirect, unless one is under way. Any thread may call. */
    boolean start(Ticket ticket) {
        byte[] text = ticket.encode().getBytes(UTF_8);
        Require.between("ticket bytes", text.length, 1, RedirectFrame.MAX_TICKET_BYTES);
        if (!OFFER.compareAndSet(this, null, text)) {
            return false;
        }
        if (canOffer) {
            handle.requestAttention();
        } else {
            onFailed(new CloseReason(Cause.INCOMPATIBLE, "the peer cannot be redirected", false));
        }
        return true;
    }

    /** Returns the ticket to send, which is another array for each redirect, or null. */
    public byte @Nullable [] offer() {
        return canOffer ? offer : null;
    }

    public void onMoved() {
        moved = true;
    }

    public void onFailed(CloseReason reason) {
        handle.events().tell(handler -> {
            offer = null;
            handler.onRedirectFailed(handle, reason);
        });
    }

    // The client's part.

    public boolean canFollow() {
        return dialer != null;
    }

    public void onOffer(String text) {
        try {
            handle.events().tell(new Request(Ticket.parse(text))::ask);
        } catch (IllegalArgumentException unreadable) {
            fail(Cause.DECLINED, "the client cannot read the ticket: " + unreadable.getMessage());
        }
    }

    /** Returns, once, why the last offer came to nothing. Only the agent calls. */
    public @Nullable CloseReason takeFailure() {
        CloseReason reason = failure;
        if (reason != null) {
            failure = null;
        }
        return reason;
    }

    private void fail(Cause cause, String text) {
        next = null;
        failure = new CloseReason(cause, text, false);
        handle.requestAttention();
    }

    void onEnded(Cause cause) {
        kicked = cause == Cause.KICKED;
        giveUpIfUnwanted();
    }

    /** A player who has quit or been kicked must not turn up at the other server. */
    void giveUpIfUnwanted() {
        ConnectionHandle joining = next;
        if (joining != null && isUnwanted()) {
            joining.close("the connection that was redirected has been closed");
        }
    }

    private boolean isUnwanted() {
        return kicked || handle.closeRequest() != null || handle.failure() != null;
    }

    /** Runs right after the new connection's open event, so the application has switched before a send is refused. */
    private void switchOver(Ticket ticket) {
        giveUpIfUnwanted();
        next = null;
        if (!isUnwanted()) {
            moved = true;
            handle.close("to " + ticket.address().getHostString() + " port "
                    + ticket.address().getPort());
        }
    }

    private final class Request implements Redirect {
        private final Ticket offered;
        private boolean answered;

        Request(Ticket offered) {
            this.offered = offered;
        }

        void ask(Handler handler) {
            try {
                if (!isUnwanted()) {
                    handler.onRedirect(handle, this);
                }
            } finally {
                if (!answered) {
                    decline("the client's handler did not follow");
                }
            }
        }

        @Override
        public Ticket ticket() {
            return offered;
        }

        @Override
        public Connection follow(Ticket ticket, byte[] joinPayload) {
            checkUnanswered();
            ConnectionHandle joining = requireNonNull(dialer).dial(ticket, joinPayload, made -> {
                next = made;
                made.attach(handle.attachment());
                // The player's link is the same, and its first inputs need repair before any loss is seen.
                made.stats().setLossRate(handle.stats().lossRate());
                made.moveTo(handle.room());
                made.events().tell(handler -> switchOver(ticket));
                made.onNeverOpened(reason -> fail(reason.cause(), reason.text()));
            });
            answered = true;
            giveUpIfUnwanted();
            return joining;
        }

        @Override
        public void decline(String reason) {
            checkUnanswered();
            fail(Cause.DECLINED, requireNonNull(reason, "reason"));
            answered = true;
        }

        private void checkUnanswered() {
            if (answered) {
                throw new IllegalStateException("a redirect takes one answer, before onRedirect returns");
            }
        }
    }
}
