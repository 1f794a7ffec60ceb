package io.tickwire;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Objects;
import org.agrona.DirectBuffer;

/** A received message, on loan: this object and its bytes are valid only until the handler returns. */
public interface Message {
    /** Returns the channel that it came on. */
    Channel channel();

    /** Returns a buffer that holds the bytes and nothing else. It is empty once the handler has returned. */
    DirectBuffer buffer();

    /** Returns where the bytes start in {@link #buffer()}. */
    int offset();

    /** Returns the number of bytes. */
    int length();

    /** Returns when the datagram with its last bytes arrived, on the clock of {@link Endpoint#nanoTime()}. */
    long arrivalNs();

    /**
     * Leaves this message unread and pauses its channel on this connection, which in time slows the sender. After
     * {@link Connection#resume}, or when the connection ends, the message comes again and the rest follow. So a handler
     * whose answer is back-pressured needs no outbox.
     *
     * @return false if the connection has ended, so that this is the last chance to take the message
     */
    boolean defer();

    /**
     * Copies the bytes to an array from {@code targetOffset} on, without allocation, and returns their number.
     *
     * @throws IndexOutOfBoundsException if they do not fit
     */
    default int copyTo(byte[] target, int targetOffset) {
        Objects.checkFromIndexSize(targetOffset, length(), target.length);
        buffer().getBytes(offset(), target, targetOffset, length());
        return length();
    }

    /**
     * Copies the bytes to a buffer's position and advances that, without allocation.
     *
     * @throws BufferOverflowException if they do not fit
     * @throws ReadOnlyBufferException if the buffer is read-only
     */
    default void copyTo(ByteBuffer target) {
        if (target.isReadOnly()) {
            throw new ReadOnlyBufferException();
        }
        if (target.remaining() < length()) {
            throw new BufferOverflowException();
        }
        buffer().getBytes(offset(), target, length());
    }

    /** Returns a copy of the bytes. This allocates. */
    default byte[] toBytes() {
        byte[] bytes = new byte[length()];
        buffer().getBytes(offset(), bytes);
        return bytes;
    }
}
