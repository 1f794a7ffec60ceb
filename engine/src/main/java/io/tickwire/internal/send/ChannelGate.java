package io.tickwire.internal.send;

import io.tickwire.SendResult;
import io.tickwire.internal.memory.MemoryAccount;
import io.tickwire.internal.support.Time;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/**
 * Admission to one channel of one connection. A sender enters before it queues a message, and the agent lets the bytes
 * leave when it sends or discards them. So a shut gate that is empty proves that no message is still on its way in.
 */
public final class ChannelGate {
    /** Charged per message, so that empty ones are bounded too. */
    public static final int MESSAGE_OVERHEAD_BYTES = 4;

    private static final long SHUT = Long.MIN_VALUE;

    private static final AtomicLongFieldUpdater<ChannelGate> ADMITTED =
            AtomicLongFieldUpdater.newUpdater(ChannelGate.class, "admittedBytes");
    private static final AtomicLongFieldUpdater<ChannelGate> LEFT =
            AtomicLongFieldUpdater.newUpdater(ChannelGate.class, "leftBytes");
    private static final AtomicLongFieldUpdater<ChannelGate> OLDEST =
            AtomicLongFieldUpdater.newUpdater(ChannelGate.class, "oldestQueuedNs");

    /** The blocks of this channel's messages, from when they are queued until their receipts are read. */
    public final MemoryAccount account;

    private final int limitBytes;

    // The queue is the difference of these two. Only the agent writes the second, and so it needs no atomic
    // instruction.
    private volatile long admittedBytes;
    private volatile long leftBytes;

    private volatile long oldestQueuedNs = Time.NEVER;

    /** The size of the last message that found no memory. A writable event waits for room for as much. */
    volatile int wantedBlocks = MemoryAccount.SMALL_MESSAGE;

    public ChannelGate(int limitBytes, MemoryAccount account) {
        this.account = account;
        this.limitBytes = limitBytes;
    }

    /** Admits a message of any size while the queue is below its limit. */
    public SendResult enter(int bytes) {
        while (true) {
            long admitted = admittedBytes;
            SendResult result = answer(admitted);
            if (result != SendResult.QUEUED || ADMITTED.compareAndSet(this, admitted, admitted + bytes)) {
                return result;
            }
        }
    }

    /** Tells what {@link #enter} would answer. */
    SendResult peek() {
        return answer(admittedBytes);
    }

    private SendResult answer(long admitted) {
        if (admitted < 0) {
            return SendResult.CLOSED;
        }
        return admitted - leftBytes >= limitBytes ? SendResult.BACK_PRESSURED : SendResult.QUEUED;
    }

    /** Counts a message that was promised its place earlier, even if the gate is full or shut by now. */
    void enterClaimed(int bytes) {
        ADMITTED.addAndGet(this, bytes);
    }

    /** Takes back the entry of a message that could not be queued after all. */
    void withdraw(int bytes) {
        ADMITTED.addAndGet(this, -bytes);
    }

    /** Only the agent may call. */
    public void leave(int bytes) {
        LEFT.lazySet(this, leftBytes + bytes);
    }

    void setShut(boolean shut) {
        ADMITTED.getAndUpdate(this, shut ? admitted -> admitted | SHUT : admitted -> admitted & ~SHUT);
    }

    public long queuedBytes() {
        long left = leftBytes; // First, so that no message is seen to leave without having entered.
        return (admittedBytes & ~SHUT) - left;
    }

    public static long queuedBytes(ChannelGate[] gates) {
        long bytes = 0;
        for (ChannelGate gate : gates) {
            bytes += gate.queuedBytes();
        }
        return bytes;
    }

    /** Tells whether enough has left to be worth a writable event. */
    public boolean isHalfEmpty() {
        return queuedBytes() <= limitBytes / 2;
    }

    public void setOldestQueuedNs(long queuedNs) {
        OLDEST.lazySet(this, queuedNs);
    }

    public long ageNs(long nowNs) {
        return Math.max(0, nowNs - oldestQueuedNs);
    }
}
