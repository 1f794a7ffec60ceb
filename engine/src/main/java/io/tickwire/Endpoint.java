package io.tickwire;

import io.tickwire.internal.endpoint.EndpointBuilder;
import io.tickwire.internal.system.SystemHost;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.agrona.DirectBuffer;

/**
 * A server or a client: one agent with its sockets, its memory and any number of connections. Any thread may call any
 * method, but only one thread at a time may poll. It is also the first {@link Room}: its {@code poll} and {@code flush}
 * serve joins and every connection that has not been moved to another.
 */
public interface Endpoint extends Room {
    /** Starts describing an endpoint on real sockets. */
    static Builder builder(Protocol protocol) {
        return new EndpointBuilder(protocol, SystemHost::new);
    }

    /** Connects with no join payload. */
    default Connection connect(Ticket ticket) {
        return connect(ticket, new byte[0]);
    }

    /**
     * Starts a handshake from a socket of its own and returns at once. {@link Handler#onOpen} or
     * {@link Handler#onClose} gives the outcome.
     *
     * @param joinPayload bytes for the server's {@link Handler#onJoin}
     */
    Connection connect(Ticket ticket, byte[] joinPayload);

    /**
     * Passes up to {@code limit} waiting events to the handler, taking connections in turn, and returns their number.
     * With {@link Threading#CALLER} it first runs the agent.
     *
     * @throws IllegalStateException if one of the endpoint's threads has died, once every connection's {@code onClose}
     *     and every transfer's last callback has been passed on
     */
    @Override
    default int poll(Handler handler, int limit) {
        return poll(handler, limit, Duration.ZERO);
    }

    /**
     * Is like {@link #poll(Handler, int)}, but waits up to {@code timeout} for a first event, an interrupt,
     * {@link #wakeUp()} or {@link #close()}.
     */
    @Override
    int poll(Handler handler, int limit, Duration timeout);

    /**
     * Releases the messages sent so far to the connections that are in no other room, if the endpoint has
     * {@link Builder#manualFlush()}. With {@link Threading#CALLER} it also runs the agent, so call it from the polling
     * thread.
     */
    @Override
    void flush();

    /**
     * Makes an empty room. With {@link Threading#CALLER}, keep polling the endpoint too: a room runs the agent only
     * when it is used on the thread that does so.
     *
     * @throws IllegalStateException if the endpoint is closed
     */
    Room newRoom();

    /**
     * Returns how soon a {@link Threading#CALLER} endpoint needs the next {@code poll} for its timers and its pacing,
     * or 0 for now. Datagrams that arrive sooner wait in the socket.
     */
    long nextPollInNs();

    /**
     * Sends one message to many connections, and returns how many queued it.
     *
     * @param refused is told of each connection that did not, and why
     */
    default int sendToAll(
            List<? extends Connection> connections,
            Channel channel,
            DirectBuffer buffer,
            int offset,
            int length,
            BiConsumer<Connection, SendResult> refused) {
        int queued = 0;
        for (int i = 0; i < connections.size(); i++) {
            Connection connection = connections.get(i);
            SendResult result = connection.send(channel, buffer, offset, length);
            if (result == SendResult.QUEUED) {
                queued++;
            } else {
                refused.accept(connection, result);
            }
        }
        return queued;
    }

    /**
     * Refuses new clients and closes every connection with {@code reason}, once its queued messages and its transfers
     * are through, or at the deadline. Keep polling until {@link #connectionCount()} is 0.
     */
    void drain(String reason, Duration deadline);

    /**
     * Refuses new clients with {@code reason}, and leaves their tickets unspent. Connections play on, and a player who
     * still has one may come back to its seat with a fresh token.
     */
    void stopAccepting(String reason);

    /** Undoes {@link #stopAccepting}. A {@link #drain} cannot be undone. */
    void resumeAccepting();

    /**
     * Tells whether the endpoint works: it is not closed, and neither its agent nor another of its threads has died.
     */
    boolean isAlive();

    /**
     * Returns the number of connections whose {@link Handler#onClose} is still to come. It falls as that call begins,
     * so before you exit, also wait for the threads that poll.
     */
    int connectionCount();

    /** Returns the address that {@code listen} bound; throws {@link IllegalStateException} on a client. */
    InetSocketAddress localAddress();

    /** Returns the time on this endpoint's clock: {@link System#nanoTime()}, or virtual time in the simulator. */
    long nanoTime();

    /** Returns a snapshot of every counter, sorted by name. This allocates. */
    Map<String, Long> counters();

    /** Returns all that a monitoring system needs: the counters with their help, levels, and distributions. */
    List<EndpointMeter> meters();

    /** Returns the bytes of pooled off-heap memory that hold messages right now. */
    long memoryInUseBytes();

    /** Returns the socket implementation in use, never {@link Sockets.Path#AUTO}. */
    Sockets.Path socketPath();

    /** Returns the cipher code in use, never {@link Security.CipherCode#AUTO}. */
    Security.CipherCode cipherCode();

    /**
     * Ends every connection at once, tells the peers as far as one datagram can, and frees the sockets and threads. A
     * later {@code poll} still yields the last events. To deliver what is queued, call {@link #drain} first.
     */
    @Override
    void close();

    /** Describes an endpoint. A bad setting is refused at once, with its name, value and limit. Not thread-safe. */
    interface Builder {
        /** Changes a setting, such as one of {@link Limits}, {@link Timing}, {@link Sockets} or {@link Security}. */
        <T> Builder set(Setting<T> setting, T value);

        /** Gives a server the key that clients pin. */
        Builder key(Key key);

        /** Makes a server speak without encryption, to clients that ask for the same. For trusted networks only. */
        Builder plaintext();

        /**
         * Holds messages back until {@link Endpoint#flush()}, so that a tick's messages leave together. A full queue or
         * a closing connection also flushes.
         */
        Builder manualFlush();

        /** Chooses who runs the agent. The default is {@link Threading#OWN_THREAD}. */
        Builder threading(Threading threading);

        /** Starts a server on every local address, IPv4 and IPv6. */
        default Endpoint listen(int port) {
            return listen(new InetSocketAddress(port));
        }

        /**
         * Starts a server, which needs {@link #key} or {@link #plaintext}.
         *
         * @throws UncheckedIOException if the address cannot be bound
         */
        Endpoint listen(InetSocketAddress address);

        /** Starts an endpoint that only connects out. */
        Endpoint open();
    }
}
