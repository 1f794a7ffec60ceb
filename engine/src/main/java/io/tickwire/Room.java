package io.tickwire;

import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A set of connections with its own events and flush, such as one match. An {@link Endpoint} is the first room, where
 * every connection starts. {@link Endpoint#newRoom()} makes more, and {@link Connection#moveTo} fills them. A room that
 * stops polling or flushing holds up no other.
 *
 * <p>Any thread may call any method, but only one thread at a time may poll a room.
 */
public interface Room extends AutoCloseable {
    /**
     * Passes up to {@code limit} waiting events of this room's connections to the handler, taking them in turn, and
     * returns their number.
     *
     * @throws IllegalStateException if one of the endpoint's threads has died, once this room's last events have been
     *     passed on
     */
    default int poll(Handler handler, int limit) {
        return poll(handler, limit, Duration.ZERO);
    }

    /**
     * Is like {@link #poll(Handler, int)}, but waits up to {@code timeout} for a first event, an interrupt,
     * {@link #wakeUp()}, or the close of the room or its endpoint.
     */
    int poll(Handler handler, int limit, Duration timeout);

    /** Ends the wait of the poll that is running, or else of the next one, as when a worker has a result for it. */
    void wakeUp();

    /**
     * Returns this room's connections in the order in which they came. Each is listed from its {@link Handler#onOpen}
     * or {@link Handler#onEnter} here, until it is moved away or has its {@link Handler#onClose}. The list never
     * changes, and a new one is made only after somebody has come or gone.
     */
    List<Connection> connections();

    /** Sends an array to each of {@link #connections()}, and returns how many queued it. */
    default int sendToAll(Channel channel, byte[] bytes) {
        return sendToAll(channel, bytes, 0, bytes.length, Connection.NO_RECEIPT, (connection, result) -> {});
    }

    /**
     * Sends part of an array to each of {@link #connections()}, and returns how many queued it. UDT connections, which
     * have channels of their own, are passed over.
     *
     * @param tag asks each for a receipt, unless it is {@link Connection#NO_RECEIPT}
     * @param refused is told of each connection that did not queue it, and why
     */
    int sendToAll(
            Channel channel,
            byte[] bytes,
            int offset,
            int length,
            long tag,
            BiConsumer<Connection, SendResult> refused);

    /**
     * Releases the messages sent so far to this room's connections, if the endpoint has
     * {@link Endpoint.Builder#manualFlush()}.
     */
    void flush();

    /**
     * Moves this room's connections, with the events that still wait for them, back to the endpoint. The room need not
     * be polled again, so this also rescues the players of a thread that has died. Calls after the first do nothing.
     */
    @Override
    void close();
}
