package io.tickwire.internal.unconnected;

import io.tickwire.Connection;
import io.tickwire.Receipt;
import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.unconnected.Unconnected;
import io.tickwire.unconnected.UnconnectedHandler;
import io.tickwire.unconnected.UnconnectedMessage;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableDirectByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jctools.queues.atomic.SpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/** Carries whole messages and receipts from the agent to the application's handler. */
final class UnconnectedDispatcher implements UnconnectedMessage {
    private static final byte[] NO_BYTES = {};

    private final ServiceContext context;
    private final UnconnectedHandler handler;
    private final OutboundQueue outbound;
    private final BooleanSupplier closed;
    private final SpscAtomicArrayQueue<UnconnectedEvent> queue;
    private final SpscAtomicArrayQueue<InboundMessage> handled;
    private final int chunkBytes;

    // The rest is the polling thread's.

    /** All zeros between messages, so that not even the {@code ByteBuffer} behind a message shows an earlier one. */
    private final ExpandableDirectByteBuffer bytes = new ExpandableDirectByteBuffer();

    private final UnsafeBuffer lent = new UnsafeBuffer(NO_BYTES);
    private final int[] offsets = new int[ChunkedPacket.MAX_CHUNKS + 2];
    private @Nullable InboundMessage current;

    UnconnectedDispatcher(
            ServiceContext context,
            UnconnectedHandler handler,
            OutboundQueue outbound,
            int inboundCapacity,
            BooleanSupplier closed) {
        this.context = context;
        this.handler = handler;
        this.outbound = outbound;
        this.closed = closed;
        queue = new SpscAtomicArrayQueue<>(outbound.capacity() + inboundCapacity); // Each event holds a block.
        handled = new SpscAtomicArrayQueue<>(inboundCapacity);
        chunkBytes = context.settings().get(Unconnected.CHUNK_BYTES);
    }

    void add(InboundMessage message) {
        context.counters().increment(Count.UNCONNECTED_RECEIVED);
        message.peer().unpolled++;
        queue.add(message);
        context.wakePoller();
    }

    void add(OutboundMessage ended) {
        context.counters().increment(ended.confirmed ? Count.UNCONNECTED_CONFIRMED : Count.UNCONNECTED_FAILED);
        if (ended.tag == Connection.NO_RECEIPT) {
            outbound.release(ended);
        } else {
            queue.add(ended);
            context.wakePoller();
        }
    }

    /** Returns the next message that the handler has had, for the agent to confirm and free. */
    @Nullable
    InboundMessage pollHandled() {
        InboundMessage message = handled.poll();
        if (message != null) {
            message.peer().unpolled--;
        }
        return message;
    }

    boolean hasHandled() {
        return !handled.isEmpty();
    }

    int poll(int limit) {
        int count = 0;
        for (; count < limit; count++) {
            UnconnectedEvent event = queue.poll();
            if (event == null && closed.getAsBoolean()) {
                event = takeUnsent();
            }
            if (event instanceof InboundMessage message) {
                deliver(message);
            } else if (event instanceof OutboundMessage ended) {
                deliver(ended);
            } else {
                break;
            }
        }
        return count;
    }

    /** A send that raced with the close is never seen by the agent, so the poller gives it its receipt. */
    private @Nullable OutboundMessage takeUnsent() {
        OutboundMessage message = outbound.poll();
        if (message != null) {
            message.confirmed = false;
            context.counters().increment(Count.UNCONNECTED_FAILED);
        }
        return message;
    }

    private void deliver(InboundMessage message) {
        message.copyTo(bytes, offsets);
        lent.wrap(bytes.byteBuffer().clear().limit(message.length), 0, message.length);
        current = message;
        try {
            handler.onMessage(this);
        } catch (Throwable error) {
            context.onCallbackError(error);
        } finally {
            returnLoan(message);
        }
    }

    /** Ends the handler's use of the current message, and passes it to the agent. */
    private void returnLoan(InboundMessage message) {
        current = null;
        lent.wrap(NO_BYTES);
        bytes.setMemory(0, message.length, (byte) 0);
        handled.add(message);
        context.wakeAgent();
    }

    private void deliver(OutboundMessage ended) {
        try {
            if (ended.tag != Connection.NO_RECEIPT) {
                Receipt receipt = ended.confirmed ? Receipt.DELIVERED : Receipt.NOT_CONFIRMED;
                handler.onReceipt(ended.route.remote.toSocketAddress(), ended.tag, receipt);
            }
        } catch (Throwable error) {
            context.onCallbackError(error);
        } finally {
            outbound.release(ended);
        }
    }

    @Override
    public InetSocketAddress sender() {
        return current().peer().address.toSocketAddress();
    }

    @Override
    public DirectBuffer buffer() {
        return lent;
    }

    @Override
    public int length() {
        return current().length;
    }

    @Override
    public int maxReplyBytes() {
        InboundMessage message = current();
        return message.hops >= ReplyLoopGuard.MAX_HOPS
                ? -1
                : message.peer().credit.longestMessageBytes(chunkBytes);
    }

    @Override
    public ReplyResult reply(DirectBuffer buffer, int offset, int length, long tag) {
        return replyWith(buffer, offset, length, tag);
    }

    @Override
    public ReplyResult reply(byte[] reply) {
        return replyWith(reply, 0, reply.length, Connection.NO_RECEIPT);
    }

    private ReplyResult replyWith(Object source, int offset, int length, long tag) {
        if (closed.getAsBoolean()) {
            return ReplyResult.CLOSED;
        }
        ReplyResult result = outbound.reply(current(), source, offset, length, tag, context.nowNs());
        if (result == ReplyResult.QUEUED) {
            context.wakeAgent();
        } else if (result == ReplyResult.OVER_CREDIT) {
            context.counters().increment(Count.UNCONNECTED_REPLIES_OVER_CREDIT);
        }
        return result;
    }

    private InboundMessage current() {
        if (current == null) {
            throw new IllegalStateException("an unconnected message is valid only until its handler returns");
        }
        return current;
    }
}
