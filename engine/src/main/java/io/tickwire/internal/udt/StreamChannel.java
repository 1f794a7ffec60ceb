package io.tickwire.internal.udt;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.SendResult;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.udt.Udt;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/** A stream connection as a {@link ByteChannel}. The polling thread fills its buffer, and defers what does not fit. */
public final class StreamChannel implements ByteChannel, Handler {
    private static final int BUFFER_BYTES = 1 << 17;
    private static final int WRITE_PACKETS = 44;

    private final ConnectionHandle connection;
    private final boolean blocking;

    /** Keeps the bytes of one write together. It is never taken by the polling thread's callbacks. */
    private final Object writing = new Object();

    // The rest is guarded by this object.
    private byte[] bytes = new byte[BUFFER_BYTES];
    private int start;
    private int end;
    private boolean deferred;
    private boolean open = true;
    private @Nullable CloseReason ending;

    private StreamChannel(ConnectionHandle connection, boolean blocking) {
        this.connection = connection;
        this.blocking = blocking;
    }

    public static ByteChannel open(Connection connection, boolean blocking) {
        if (!(connection instanceof ConnectionHandle handle) || handle.protocol() != Udt.Mode.STREAM.protocol()) {
            throw new IllegalArgumentException(connection + " is not a UDT stream: it speaks " + connection.protocol());
        }
        StreamChannel channel = new StreamChannel(handle, blocking);
        handle.events().recipient.divertTo(channel);
        return channel;
    }

    @Override
    public synchronized int read(ByteBuffer target) throws IOException {
        while (blocking && open && start == end && ending == null && target.hasRemaining()) {
            await();
        }
        if (!open) {
            throw new ClosedChannelException();
        }
        if (start == end && ending != null) {
            if (ending.cause() == CloseReason.Cause.CLOSED_BY_PEER
                    && ending.text().isEmpty()) {
                return -1;
            }
            throw ended();
        }
        int count = Math.min(target.remaining(), end - start);
        target.put(bytes, start, count);
        start += count;
        if (deferred && end - start <= BUFFER_BYTES / 2) {
            deferred = false;
            connection.resume(Udt.STREAM);
        }
        return count;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        synchronized (writing) {
            int first = source.position();
            while (source.hasRemaining()) {
                if (!writePiece(source, source.position() > first)) {
                    break;
                }
            }
            return source.position() - first;
        }
    }

    /** Returns false if the write should return with what it has done. */
    private synchronized boolean writePiece(ByteBuffer source, boolean begun) throws IOException {
        if (!open) {
            throw new ClosedChannelException();
        }
        int limit = source.limit();
        int count = Math.min(connection.maxMessageBytes(), WRITE_PACKETS * connection.maxUnfragmentedBytes());
        source.limit(source.position() + Math.min(count, source.remaining()));
        SendResult result = connection.send(Udt.STREAM, source);
        source.position(result == SendResult.QUEUED ? source.limit() : source.position())
                .limit(limit);
        if (result == SendResult.CLOSED && (blocking || !begun)) {
            throw ended();
        }
        if (result == SendResult.BACK_PRESSURED && blocking) {
            await();
        }
        return result == SendResult.QUEUED || blocking;
    }

    private IOException ended() {
        return new IOException(connection + " has ended" + (ending == null ? "" : ": " + ending));
    }

    @SuppressWarnings("WaitNotInLoop") // Both callers loop.
    private void await() throws InterruptedIOException {
        try {
            wait();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for " + connection);
        }
    }

    @Override
    public synchronized boolean isOpen() {
        return open;
    }

    @Override
    public synchronized void close() {
        open = false;
        connection.close("");
        connection.resume(Udt.STREAM);
        notifyAll();
    }

    @Override
    public synchronized void onMessage(Connection source, Message message) {
        if (!open) {
            return;
        }
        int held = end - start;
        int needed = held + message.length();
        // Once the connection has ended nothing can be deferred, and the rest, at most a flow window, is kept here.
        if (needed > BUFFER_BYTES && !connection.events().isClosed()) {
            deferred = true;
            message.defer();
            return;
        }
        if (end + message.length() > bytes.length) {
            byte[] target = needed > bytes.length ? new byte[2 * needed] : bytes;
            System.arraycopy(bytes, start, target, 0, held);
            bytes = target;
            start = 0;
            end = held;
        }
        message.buffer().getBytes(message.offset(), bytes, end, message.length());
        end += message.length();
        notifyAll();
    }

    @Override
    public synchronized void onWritable(Connection source, Channel channel) {
        notifyAll();
    }

    @Override
    public synchronized void onClose(Connection source, CloseReason reason) {
        ending = reason;
        notifyAll();
    }
}
