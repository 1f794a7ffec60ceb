package io.tickwire;

/**
 * Receives an endpoint's events, on the thread that calls {@link Endpoint#poll}. An exception thrown here is counted
 * and logged, and polling goes on with the next event; an {@link Error} is also thrown from the poll. A handler may
 * call anything but {@code poll}.
 */
@FunctionalInterface
public interface Handler {
    /** Decides whether a client may join. By default it may. */
    default void onJoin(JoinRequest request) {
        request.accept();
    }

    /** Is the first event of a connection whose handshake succeeded. */
    default void onOpen(Connection connection) {}

    /** Takes a message, which is valid only until this method returns. */
    void onMessage(Connection connection, Message message);

    /** Gives the fate of a message that was sent with {@code tag}. */
    default void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {}

    /** Says that a channel which answered {@link SendResult#BACK_PRESSURED} has room again. */
    default void onWritable(Connection connection, Channel channel) {}

    /** Is the last event of every connection, and the only one if its handshake failed. */
    default void onClose(Connection connection, CloseReason reason) {}
}
