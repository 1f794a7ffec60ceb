package io.tickwire.internal.events;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.codec.session.PackedMessages;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.service.SystemChannels;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.EngineClock;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Calls a handler, and shields the engine from what it throws. It is also the message that the handler borrows. */
public final class Delivery implements Message {
    private static final Handler NOBODY = (connection, message) -> {};

    /** Decides what a handler's exception costs. */
    public interface ErrorPolicy {
        /** Returns why the connection must end, or null if it goes on. */
        @Nullable
        CloseReason onError(Handler handler, @Nullable Connection connection, Throwable thrown);
    }

    /** Counts the polls. Each ends the time in which a closing connection takes answers to the one before. */
    final AtomicLong polls = new AtomicLong();

    private final EngineClock clock;
    private final Counters counters;
    private final int maxMessageBytes;
    private final ErrorPolicy errors;
    final WholeMessage whole;
    /** Exactly the message. It wraps a bare address, so that no accessor leads to the bytes around it. */
    private final UnsafeBuffer view = new UnsafeBuffer(0, 0);

    private Handler handler = NOBODY;
    private Channel channel = SystemChannels.CONTROL;
    private int length;
    private long arrivalNs;
    private boolean mayDefer;
    private boolean deferred;

    public Delivery(EngineClock clock, Counters counters, int maxMessageBytes, WholeMessage whole, ErrorPolicy errors) {
        this.counters = counters;
        this.maxMessageBytes = maxMessageBytes;
        this.whole = whole;
        this.clock = clock;
        this.errors = errors;
    }

    void begin(Handler target) {
        handler = target;
    }

    long nowNs() {
        return clock.nowNs();
    }

    /** Delivers the next message that starts in {@code block}, and tells whether the handler is done with it. */
    boolean message(Recipient to, Block block, boolean live) {
        Recipient.Failable connection = to.connection;
        channel = to.channels.get(block.channel);
        deferred = false;
        mayDefer = live;
        try {
            lend(block);
            if (length <= maxMessageBytes || !isGameMessage(to, block)) {
                to.answers.onHanded(block.channel, polls);
                to.reader(handler).onMessage(connection, this);
            } else {
                String text = "a message of " + length + " bytes is above " + Limits.MAX_INBOUND_MESSAGE_BYTES.name()
                        + "=" + maxMessageBytes;
                connection.fail(new CloseReason(CloseReason.Cause.INCOMPATIBLE, text, false));
            }
        } catch (Throwable thrown) {
            deferred = false; // Whatever onError decides, this message has had its turn.
            onThrown(connection, thrown);
        }
        view.wrap(0, 0);
        if (deferred && !live) {
            counters.increment(Count.DROPPED_DEFERRED);
        }
        return !deferred || !live;
    }

    /** The packets of a transfer and the pieces of a stream have sizes that the peer's game did not choose. */
    private static boolean isGameMessage(Recipient to, Block block) {
        return !to.channels.isSystem(block.channel) && to.sends.framing().style() != Framing.Style.STREAM;
    }

    private void lend(Block block) {
        if (block.isLast()) {
            length = block.isPacked() ? PackedMessages.length(block.bytes, block.readPosition) : block.length;
            int offset = block.isPacked() ? block.readPosition + PackedMessages.prefixBytes(length) : 0;
            arrivalNs = block.bornNs;
            lend(block.bytes, offset);
        } else {
            join(block);
        }
    }

    private void join(Block first) {
        length = 0;
        arrivalNs = 0;
        for (Block block = first; block != null; block = block.isLast() ? null : block.next) {
            length += block.length;
            arrivalNs = Math.max(arrivalNs, block.bornNs);
        }
        UnsafeBuffer target = whole.bufferFor(length);
        int position = 0;
        for (Block block = first; block != null; block = block.isLast() ? null : block.next) {
            target.putBytes(position, block.bytes, 0, block.length);
            position += block.length;
        }
        lend(target, 0);
    }

    /**
     * Bytes are on the heap only in a shortage or after a close. An array would show its neighbours, so they are
     * copied.
     */
    private void lend(UnsafeBuffer bytes, int offset) {
        byte[] array = bytes.byteArray();
        if (array == null) {
            view.wrap(bytes.addressOffset() + offset, length);
        } else {
            view.wrap(Arrays.copyOfRange(array, offset, offset + length));
        }
    }

    void join(JoinCall request) {
        try {
            handler.onJoin(request);
        } catch (Throwable thrown) {
            request.refuse("the server could not handle the request");
            CloseReason failure = errors.onError(handler, null, thrown);
            if (failure != null) {
                request.onHandlerFailed(failure);
            }
        }
    }

    void open(Recipient.Failable connection) {
        run(connection, () -> handler.onOpen(connection));
    }

    void tell(Recipient.Failable connection, Consumer<Handler> call) {
        run(connection, () -> call.accept(handler));
    }

    void enter(Recipient.Failable connection) {
        run(connection, () -> handler.onEnter(connection));
    }

    void leave(Recipient.Failable connection) {
        run(connection, () -> handler.onLeave(connection));
    }

    void close(Recipient to, CloseReason reason) {
        to.onCloseRead(reason);
        run(to.connection, () -> handler.onClose(to.connection, reason));
    }

    void writable(Recipient to, int index) {
        try {
            to.reader(handler).onWritable(to.connection, to.channels.get(index));
        } catch (Throwable thrown) {
            onThrown(to.connection, thrown);
        }
    }

    void receipt(Recipient to, int index, long tag, Receipt receipt) {
        try {
            handler.onReceipt(to.connection, to.channels.get(index), tag, receipt);
        } catch (Throwable thrown) {
            onThrown(to.connection, thrown);
        }
    }

    void run(Recipient.@Nullable Failable connection, Runnable callback) {
        try {
            callback.run();
        } catch (Throwable thrown) {
            onThrown(connection, thrown);
        }
    }

    void onThrown(Recipient.@Nullable Failable connection, Throwable thrown) {
        CloseReason failure = errors.onError(handler, connection, thrown);
        if (failure != null && connection != null) {
            connection.fail(failure);
        }
    }

    @Override
    public Channel channel() {
        return channel;
    }

    @Override
    public DirectBuffer buffer() {
        return view;
    }

    @Override
    public int offset() {
        return 0;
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
