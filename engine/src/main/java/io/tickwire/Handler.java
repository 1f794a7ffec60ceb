package io.tickwire;

import org.jspecify.annotations.Nullable;

/**
 * Receives a room's events, on the thread that calls {@link Room#poll}. A handler may call anything but {@code poll}.
 * What it throws goes to {@link #onError}.
 */
@FunctionalInterface
public interface Handler {
    /** Decides whether a client may join. By default it may. */
    default void onJoin(JoinRequest request) {
        request.accept();
    }

    /** Is the first event of a connection whose handshake succeeded. */
    default void onOpen(Connection connection) {}

    /**
     * Says that a connection has been moved to this room, before any other event of it here except an {@link #onOpen}
     * that was still owed. A room that it left again before the next poll hears nothing.
     */
    default void onEnter(Connection connection) {}

    /**
     * Says that a connection which this room has seen has been moved away, so its {@link #onClose} will not come here.
     * Its new room does not wait for this call, and may be serving it already.
     */
    default void onLeave(Connection connection) {}

    /** Takes a message, which is valid only until this method returns. */
    void onMessage(Connection connection, Message message);

    /** Gives the fate of a message that was sent with {@code tag}. */
    default void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {}

    /** Says that a channel which answered {@link SendResult#BACK_PRESSURED} has room again. */
    default void onWritable(Connection connection, Channel channel) {}

    /**
     * Asks a client to move to another server. By default it declines, since only the game knows where it keeps its
     * connection.
     */
    default void onRedirect(Connection connection, Redirect redirect) {}

    /**
     * Tells a server that a client stays after {@link Connection#redirect}. The cause is what the client met at the
     * other server, {@link CloseReason.Cause#DECLINED}, or {@link CloseReason.Cause#INCOMPATIBLE} also for a peer that
     * knows no redirects. The connection goes on.
     */
    default void onRedirectFailed(Connection connection, CloseReason reason) {}

    /**
     * Is the last event of every connection. It is the only one if the handshake failed, which on a server means that
     * {@link JoinRequest#accept} came too late.
     */
    default void onClose(Connection connection, CloseReason reason) {}

    /**
     * Decides what an exception costs. A handler that threw has not applied its event, and later messages would rest on
     * that hole, so by default the connection ends and gets no further message. The other connections play on.
     *
     * <p>An {@link Error} does not come here: it ends the connection, and {@code poll} throws it.
     *
     * @param connection whose event was being handled, or null if the exception came from {@link #onJoin}, from a
     *     service's callback, or from a part of the engine that serves no one connection
     */
    default ErrorAction onError(@Nullable Connection connection, Exception error) {
        return ErrorAction.UNHANDLED;
    }
}
