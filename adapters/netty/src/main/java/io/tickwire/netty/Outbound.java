package io.tickwire.netty;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.FileRegion;
import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.SendResult;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Moves a channel's flushed writes into its connection. Netty's buffer completes them in order, but they wait for room
 * in a line for each Tickwire channel, so that none holds up another and a flush does not walk the backlog. Only the
 * event loop uses it, apart from {@link #wantsRoom()}.
 */
final class Outbound {
    /** The loop's other channels get a turn after this many bytes. */
    private static final int BYTES_PER_TURN = 1 << 20;
    /** The same for rounds of writes that listeners make from inside a flush. */
    private static final int ROUNDS_PER_TURN = 1024;

    private final Connection connection;
    private final Receipts receipts;
    private final TransportConfig config;
    private final @Nullable Channel stream;
    private final Map<Channel, Queue<Write>> lines = new LinkedHashMap<>();
    private final WritableByteChannel fileSink = new FileSink();

    private volatile boolean wantsRoom;
    private boolean mayHaveRoom;
    private boolean foundClosed;
    /** A closing connection may take an answer after a refusal, which would leave a hole in the stream. */
    private boolean streamClosed;

    private long bytesLeftInTurn;

    Outbound(Connection connection, Receipts receipts, TransportConfig config) {
        this.connection = connection;
        this.receipts = receipts;
        this.config = config;
        stream = Streams.of(connection.protocol());
    }

    boolean isStream(Channel channel) {
        return channel == stream;
    }

    /** Tells whether a receipt could let a write go on. */
    boolean wantsRoom() {
        return wantsRoom;
    }

    /** Tells whether a write has failed because the connection is closing or has ended. */
    boolean foundClosed() {
        return foundClosed;
    }

    /** Has the next flush try the writes that wait. */
    void onRoom() {
        mayHaveRoom = true;
    }

    /**
     * Sends what the engine takes, and tells whether to come again at once.
     *
     * @param flushed the writes of {@code buffer} that no earlier call has seen
     */
    boolean flush(Queue<Write> flushed, ChannelOutboundBuffer buffer) throws IOException {
        wantsRoom = true; // Before any refusal, so that no receipt after one is missed.
        bytesLeftInTurn = BYTES_PER_TURN;
        int rounds = 0;
        do {
            try {
                sendWaiting();
                sendNew(flushed);
            } finally {
                connection.endpoint().flush();
                complete(buffer);
            }
        } while (!flushed.isEmpty() && ++rounds < ROUNDS_PER_TURN);
        wantsRoom = !lines.isEmpty();
        return !buffer.isEmpty() && (!flushed.isEmpty() || bytesLeftInTurn <= 0);
    }

    private void sendWaiting() throws IOException {
        if (!mayHaveRoom) {
            return;
        }
        mayHaveRoom = false;
        for (Iterator<Map.Entry<Channel, Queue<Write>>> all = lines.entrySet().iterator(); all.hasNext(); ) {
            Map.Entry<Channel, Queue<Write>> waiting = all.next();
            Queue<Write> line = waiting.getValue();
            while (!line.isEmpty() && send(line.element(), waiting.getKey())) {
                line.remove();
            }
            if (line.isEmpty()) {
                all.remove();
            }
        }
    }

    private void sendNew(Queue<Write> flushed) throws IOException {
        for (Write write = flushed.poll(); write != null; write = flushed.poll()) {
            Channel channel = write.named == null ? stream : write.named;
            if (channel == null) {
                write.fail(new UnsupportedOperationException(
                        "plain bytes need a reliable channel with no time to live, and " + connection.protocol()
                                + " has none: write a TickwireMessage"));
            } else if (lines.containsKey(channel) || !send(write, channel)) {
                lines.computeIfAbsent(channel, blocked -> new ArrayDeque<>()).add(write);
            }
        }
    }

    /** Tells of progress and completes futures. Their listeners may write, flush and close. */
    private static void complete(ChannelOutboundBuffer buffer) {
        while (!buffer.isEmpty()) {
            if (!(buffer.current() instanceof Write.Entry entry)) { // Netty has emptied a write that was cancelled.
                buffer.remove();
                continue;
            }
            Write write = entry.write();
            if (write.sentBytes > buffer.currentProgress()) {
                buffer.progress(write.sentBytes - buffer.currentProgress());
            }
            if (!write.done) {
                return;
            } else if (write.failure == null) {
                buffer.remove();
            } else {
                buffer.remove(write.failure);
            }
        }
    }

    /** Tells whether the write is done with. A file that cannot be read throws, as it leaves a hole in the stream. */
    private boolean send(Write write, Channel channel) throws IOException {
        if (write.done) {
            return true;
        }
        if (write.content instanceof FileRegion region) {
            sendFile(write, region);
        } else if (isStream(channel)) {
            sendBytes(write, (ByteBuf) write.content);
        } else {
            sendWhole(write, channel, (ByteBuf) write.content);
        }
        if (!write.done && isStream(channel) && streamClosed) {
            // Only the write fails: closing the channel would lose the messages that are still to be read.
            write.fail(new ClosedChannelException());
        }
        return write.done;
    }

    private void sendFile(Write write, FileRegion region) throws IOException {
        while (region.transferred() < region.count()) {
            long length = region.transferTo(fileSink, region.transferred());
            if (length <= 0) {
                return;
            }
            write.sentBytes += length;
        }
        write.done = true;
    }

    private void sendBytes(Write write, ByteBuf bytes) {
        int pieceBytes = write.named == null ? Streams.PIECE_BYTES : connection.maxMessageBytes();
        while (write.sentBytes < bytes.readableBytes()) {
            int sent = (int) write.sentBytes;
            int length = sendPiece(
                    bytes.nioBuffer(bytes.readerIndex() + sent, Math.min(bytes.readableBytes() - sent, pieceBytes)));
            if (length == 0) {
                return;
            }
            write.sentBytes += length;
        }
        write.done = true;
    }

    /** Sends the start of some bytes as one message of the stream, and returns how many those were. */
    private int sendPiece(ByteBuffer bytes) {
        Channel channel = requireNonNull(stream);
        if (streamClosed
                || bytesLeftInTurn <= 0
                || (connection.isOpen() && connection.stats().queuedBytes(channel) >= config.sendLimitBytes())) {
            return 0;
        }
        ByteBuffer piece = bytes.slice(bytes.position(), Math.min(bytes.remaining(), connection.maxMessageBytes()));
        if (Streams.isEnd(piece)) { // In two pieces they are only bytes.
            piece.limit(piece.limit() - 1);
        }
        SendResult result = offer(channel, piece);
        streamClosed = result == SendResult.CLOSED;
        return result == SendResult.QUEUED ? piece.remaining() : 0;
    }

    private void sendWhole(Write write, Channel channel, ByteBuf bytes) {
        try {
            SendResult result = offer(channel, bytes.nioBuffer());
            if (result == SendResult.QUEUED) {
                write.sentBytes = bytes.readableBytes();
                write.done = true;
            } else if (result == SendResult.CLOSED) {
                write.fail(new ClosedChannelException());
            } else if (result == SendResult.TOO_LARGE) {
                write.fail(new IllegalArgumentException("a message of " + bytes.readableBytes() + " bytes on " + channel
                        + " is above the peer's maxMessageBytes of " + connection.maxMessageBytes()));
            }
        } catch (IllegalArgumentException refused) {
            write.fail(refused);
        }
    }

    private SendResult offer(Channel channel, ByteBuffer message) {
        boolean reliable = channel.mode().isReliable();
        SendResult result = connection.send(channel, message, reliable ? Receipts.TAG : Connection.NO_RECEIPT);
        foundClosed |= result == SendResult.CLOSED;
        if (result == SendResult.QUEUED) {
            bytesLeftInTurn -= message.remaining();
            if (reliable) {
                receipts.onSent();
            }
        }
        return result;
    }

    /** Throws if the peer could not be told of the stream's end. */
    void requireEndable() {
        if (stream == null || connection.maxMessageBytes() < Streams.end().remaining()) {
            throw new UnsupportedOperationException("half-closing needs a reliable channel with no time to live, and a "
                    + "maxMessageBytes of at least " + Streams.end().remaining());
        }
    }

    /** Sends the stream's end, and tells whether that is done with. */
    boolean sendEnd() {
        SendResult result = connection.send(requireNonNull(stream), Streams.end());
        connection.endpoint().flush();
        return result != SendResult.BACK_PRESSURED;
    }

    /** Takes a file's bytes as a socket that does not block would. */
    private final class FileSink implements WritableByteChannel {
        @Override
        public int write(ByteBuffer bytes) {
            int start = bytes.position();
            for (int length = 1; length > 0 && bytes.hasRemaining(); ) {
                length = sendPiece(bytes.slice(bytes.position(), Math.min(bytes.remaining(), Streams.PIECE_BYTES)));
                bytes.position(bytes.position() + length);
            }
            return bytes.position() - start;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
