package io.tickwire.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.codec.session.PackedMessages;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.service.SystemChannels;
import io.tickwire.internal.support.EngineClock;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Calls a handler, and shields the engine from what it throws. It is also the message that the handler borrows. */
final class Delivery implements Message {
    private static final Handler NOBODY = (connection, message) -> {};

    private final EngineClock clock;
    private final Consumer<Throwable> onError;

    /** Where a fragmented message is made whole: one buffer, as large as the largest message that really came. */
    private UnsafeBuffer whole = new UnsafeBuffer(0, 0);

    private Handler handler = NOBODY;
    private Channel channel = SystemChannels.CONTROL;
    private UnsafeBuffer buffer = whole;
    private int offset;
    private int length;
    private long arrivalNs;
    private boolean mayDefer;
    private boolean deferred;

    /** An Error from a handler, such as a test's failed assertion. It is thrown once the poll has tidied up. */
    private @Nullable Error fatal;

    Delivery(EngineClock clock, Consumer<Throwable> onError) {
        this.clock = clock;
        this.onError = onError;
    }

    void begin(Handler target) {
        handler = target;
    }

    void end() {
        Error error = fatal;
        if (error != null) {
            fatal = null;
            throw error;
        }
    }

    long nowNs() {
        return clock.nowNs();
    }

    /** Delivers the next message that starts in {@code block}, and tells whether the handler took it. */
    boolean message(ConnectionHandle connection, Block block, boolean live) {
        UnsafeBuffer bytes = block.isLast() ? block.bytes : join(block);
        if (block.isLast()) {
            length = block.isPacked() ? PackedMessages.length(bytes, block.readPosition) : block.length;
            offset = block.isPacked() ? block.readPosition + PackedMessages.prefixBytes(length) : 0;
            arrivalNs = block.bornNs;
        }
        buffer = bytes;
        channel = connection.channels().get(block.channel);
        deferred = false;
        mayDefer = live;
        try {
            connection.inboxes().reader(handler).onMessage(connection, this);
        } catch (Throwable thrown) {
            onThrown(thrown);
        }
        if (deferred && !live) {
            connection.exchange.deferredTooLate.incrementAndGet();
        }
        return !deferred || !live;
    }

    private UnsafeBuffer join(Block first) {
        offset = 0;
        length = 0;
        arrivalNs = 0;
        for (Block block = first; ; block = requireNonNull(block.next)) {
            if (length + block.length > whole.capacity()) {
                int capacity = BitUtil.findNextPositivePowerOfTwo(length + block.length);
                UnsafeBuffer grown = new UnsafeBuffer(allocate(capacity));
                grown.putBytes(0, whole, 0, length);
                whole = grown;
            }
            whole.putBytes(length, block.bytes, 0, block.length);
            length += block.length;
            arrivalNs = Math.max(arrivalNs, block.bornNs);
            if (block.isLast()) {
                return whole;
            }
        }
    }

    private static ByteBuffer allocate(int capacity) {
        try {
            return ByteBuffer.allocateDirect(capacity);
        } catch (OutOfMemoryError noDirectMemory) { // The pool may have grown right up to the JVM's cap.
            return ByteBuffer.allocate(capacity);
        }
    }

    void join(JoinRequest request) {
        try {
            handler.onJoin(request);
        } catch (Throwable thrown) {
            request.refuse("the server could not handle the request");
            onThrown(thrown);
        }
    }

    void open(ConnectionHandle connection) {
        run(() -> handler.onOpen(connection));
    }

    void close(ConnectionHandle connection, CloseReason reason) {
        connection.inboxes().onCloseRead(reason);
        run(() -> handler.onClose(connection, reason));
    }

    void writable(ConnectionHandle connection, int index) {
        try {
            connection
                    .inboxes()
                    .reader(handler)
                    .onWritable(connection, connection.channels().get(index));
        } catch (Throwable thrown) {
            onThrown(thrown);
        }
    }

    void receipt(ConnectionHandle connection, int index, long tag, Receipt receipt) {
        try {
            handler.onReceipt(connection, connection.channels().get(index), tag, receipt);
        } catch (Throwable thrown) {
            onThrown(thrown);
        }
    }

    void run(Runnable callback) {
        try {
            callback.run();
        } catch (Throwable thrown) {
            onThrown(thrown);
        }
    }

    private void onThrown(Throwable thrown) {
        onError.accept(thrown);
        if (thrown instanceof Error error && fatal == null) {
            fatal = error;
        }
    }

    @Override
    public Channel channel() {
        return channel;
    }

    @Override
    public DirectBuffer buffer() {
        return buffer;
    }

    @Override
    public int offset() {
        return offset;
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public long arrivalNs() {
        return clock.toHostNs(arrivalNs);
    }

    @Override
    public boolean defer() {
        deferred = true;
        return mayDefer;
    }
}
