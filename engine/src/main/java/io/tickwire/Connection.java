package io.tickwire;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One session with a peer. Any thread may call any method; none blocks, and sending does not allocate. The object is
 * never reused, so a stale handle answers {@link SendResult#CLOSED}.
 *
 * <p>A send copies the bytes before it returns. It throws {@link IllegalArgumentException} for a channel that is not
 * the very object in {@link #protocol()}, or a message above this end's {@link Limits#MAX_MESSAGE_BYTES}. Until the
 * connection is open, it answers {@link SendResult#BACK_PRESSURED}.
 */
public interface Connection {
    /** The tag that asks for no receipt. */
    long NO_RECEIPT = Long.MIN_VALUE;

    /** Sends a whole array. */
    default SendResult send(Channel channel, byte[] bytes) {
        return send(channel, bytes, 0, bytes.length, NO_RECEIPT);
    }

    /** Sends part of an array. */
    default SendResult send(Channel channel, byte[] bytes, int offset, int length) {
        return send(channel, bytes, offset, length, NO_RECEIPT);
    }

    /** Sends part of an array, and asks for a receipt with {@code tag}. */
    SendResult send(Channel channel, byte[] bytes, int offset, int length, long tag);

    /** Sends a buffer's remaining bytes, leaving its position as it is. */
    default SendResult send(Channel channel, ByteBuffer buffer) {
        return send(channel, buffer, NO_RECEIPT);
    }

    /** Sends a buffer's remaining bytes, leaving its position as it is, and asks for a receipt with {@code tag}. */
    SendResult send(Channel channel, ByteBuffer buffer, long tag);

    /** Sends part of a buffer. */
    default SendResult send(Channel channel, DirectBuffer buffer, int offset, int length) {
        return send(channel, buffer, offset, length, NO_RECEIPT, null);
    }

    /** Sends part of a buffer, and asks for a receipt with {@code tag}. */
    default SendResult send(Channel channel, DirectBuffer buffer, int offset, int length, long tag) {
        return send(channel, buffer, offset, length, tag, null);
    }

    /** Sends part of a buffer with a tag or {@link #NO_RECEIPT}, and a time to live in place of the channel's. */
    SendResult send(
            Channel channel, DirectBuffer buffer, int offset, int length, long tag, @Nullable Duration timeToLive);

    /** Sends a received message on, over the channel that it came on. */
    default SendResult send(Message message) {
        return send(message.channel(), message.buffer(), message.offset(), message.length());
    }

    /**
     * Reserves a place for up to {@link #maxUnfragmentedBytes()}, and lends a buffer whose bytes the commit copies;
     * more is {@link SendResult#TOO_LARGE}, or throws if it is more than this end's datagrams hold. Only after
     * {@link SendResult#QUEUED} does {@code claim} hold space.
     *
     * @throws IllegalStateException if the claim is still open, on this thread or another
     */
    SendResult claim(Channel channel, int length, Claim claim);

    /**
     * Returns the tag of the newest message on a channel that was {@link Receipt#DELIVERED}, or {@link #NO_RECEIPT} if
     * none has been. That is the baseline for a delta snapshot.
     */
    long deliveredTag(Channel channel);

    /** Goes on delivering a channel's messages after {@link Message#defer()}. Otherwise does nothing. */
    void resume(Channel channel);

    /**
     * Hands the connection to another room, or back to its {@link #endpoint()}. Every event that has not been passed on
     * goes there, after {@link Handler#onEnter}, and none is lost, repeated or reordered. A handler that is running for
     * this connection finishes first. Messages keep their order too: if some wait for a flush, the old room is flushed.
     *
     * @return false, with nothing changed, if the room is closed or {@link Handler#onClose} has been called
     * @throws IllegalArgumentException if the room is another endpoint's
     */
    boolean moveTo(Room room);

    /**
     * Returns the room that the connection is in. Until it moves, that is a room which equals its {@link #endpoint()},
     * and whose {@code close} does nothing.
     */
    Room room();

    /** Returns the size of the largest message: the lower of the two ends' {@link Limits#MAX_MESSAGE_BYTES}. */
    int maxMessageBytes();

    /**
     * Returns the size of the largest message that travels in one datagram. It follows the path, so it can grow and
     * shrink.
     */
    int maxUnfragmentedBytes();

    /**
     * Stops taking messages, lets both ends deliver those already queued, and ends the connection. A reliable message
     * that the handler is given meanwhile can still be answered, until its room is polled again. The close is cut short
     * after {@link Timing#CLOSE_TIMEOUT} without progress. The peer sees {@code reason}, cut to 255 bytes of UTF-8.
     * Calls after the first do nothing, and a deadline from {@link Endpoint#drain} stands.
     */
    void close(String reason);

    /**
     * Ends the connection at once. Queued messages are discarded in both directions, so no further one reaches the
     * handler. Both ends get {@link CloseReason.Cause#KICKED}, with {@code code} and {@code reason}. It overrules an
     * earlier {@link #close}.
     *
     * @param code any number that the game gives a meaning, for {@link CloseReason#code()}
     */
    void kick(int code, String reason);

    /**
     * Asks a client to go on at another server. It opens the new connection first, so keep serving it. If it gets
     * there, this connection ends as {@link CloseReason.Cause#REDIRECTED}, after every message that the client sent
     * here. If not, {@link Handler#onRedirectFailed} says why.
     *
     * @return false, with nothing sent, if the connection is not open or an earlier redirect has no outcome yet
     */
    boolean redirect(Ticket ticket);

    /** Returns the verified token that the peer joined with. It is empty for a guest, and on a client. */
    Optional<Token> token();

    /** Tells whether the handshake is done and neither end has begun to close. */
    boolean isOpen();

    /** Returns a number that no other connection of this endpoint has had. Captures and JFR events carry it. */
    long id();

    /** Returns the channels that this connection speaks. */
    Protocol protocol();

    /** Returns the peer's address, which changes when either end moves to another network. */
    InetSocketAddress remoteAddress();

    /** Returns the address, which may be the wildcard, of the socket in use, or null until it has opened. */
    @Nullable
    InetSocketAddress localAddress();

    /** Returns the live figures. */
    ConnectionStats stats();

    /** Returns the peer's clock. From the first call on, it is measured often enough to stay exact through jitter. */
    PeerClock peerClock();

    /** Returns the endpoint that this connection belongs to. */
    Endpoint endpoint();

    /** Returns the application's object for this connection. */
    @Nullable
    Object attachment();

    /** Sets the application's object for this connection. */
    void attach(@Nullable Object attachment);
}
