package io.tickwire.internal.send;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryAccount;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.memory.MessageSink;
import io.tickwire.internal.support.ChannelMasks;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Time;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Admits one connection's messages, from any thread, and passes them to the agent or answers why not. */
public final class SendAdmission {
    private static final ChannelMasks<SendAdmission> REFUSED =
            new ChannelMasks<>(AtomicLongFieldUpdater.newUpdater(SendAdmission.class, "refusedChannels"));

    private static final byte[] NO_BYTES = {};

    public final ChannelGate[] gates;
    final OpenClaims claims = new OpenClaims();
    public final FlushHold hold;
    private volatile Framing framing;
    /** The most that has ever gone unfragmented, so that a path which narrows fails no claim. */
    private volatile int maxClaimBytes;

    private final SendContext context;
    private final BooleanSupplier mayAnswer;
    private final Runnable onRefused;
    private final ChannelTable channels;

    private volatile long refusedChannels;
    private SendQueue[] sendQueues = {};

    private volatile boolean opened;

    /** Once set, the application's channels take only answers. */
    private volatile boolean closing;

    /** Whether the peer owes an acknowledgement that is overdue. */
    private volatile boolean peerSilent;

    /**
     * Makes a connection's admission.
     *
     * @param mayAnswer tells whether a closing connection still takes a message
     * @param onRefused has the agent watch for room in {@link #refusedChannels}
     */
    public SendAdmission(
            SendContext context,
            ChannelTable channels,
            Framing framing,
            AtomicInteger roomFlushes,
            BooleanSupplier mayAnswer,
            Runnable onRefused) {
        this.context = context;
        this.channels = channels;
        this.mayAnswer = mayAnswer;
        this.onRefused = onRefused;
        resize(framing);
        hold = new FlushHold(context.gameLine, roomFlushes, context.manualFlush);
        gates = new ChannelGate[channels.size()];
        Arrays.setAll(gates, i -> context.newGate(channels.get(i)));
    }

    /** Queues a message from a {@code DirectBuffer}, a {@code byte[]} or a {@code ByteBuffer}. */
    public SendResult offer(int index, Object source, int offset, int length, long tag, long timeToLiveNs) {
        boolean open = opened; // Read first: the framing is final only once the connection is open.
        Framing sizes = framing;
        sizes.check(length, context.maxMessageBytes, timeToLiveNs);
        if (length > sizes.maxMessageBytes()) {
            return tooLarge();
        }
        int bytes = length + ChannelGate.MESSAGE_OVERHEAD_BYTES;
        SendResult result = open && !isShutByClose(index) ? gates[index].enter(bytes) : answerNotOpen(index);
        if (result != SendResult.QUEUED) {
            return result == SendResult.BACK_PRESSURED ? refuse(index) : result;
        }
        boolean queued = false;
        try {
            queued = queue(sizes, index, source, offset, length, tag, deadlineNs(timeToLiveNs), false);
        } finally {
            if (!queued) { // Also if the caller's buffer threw.
                gates[index].withdraw(bytes);
            }
        }
        return queued ? result : refuse(index);
    }

    /** Copies a message into the channel's queue, unless there is no memory for it and it was not {@code promised}. */
    private boolean queue(
            Framing sizes,
            int index,
            Object source,
            int offset,
            int length,
            long tag,
            long deadlineNs,
            boolean promised) {
        SendQueue queue = sendQueues[index];
        if (queue.tryAppend(source, offset, length, tag, deadlineNs, sizes.blockBytes())) {
            return true;
        }
        boolean whole = promised || length <= sizes.maxUnfragmentedBytes();
        int blocks = whole ? wholeBlocks(length) : sizes.blocksFor(length);
        if (!promised && !hasMemory(index, blocks)) {
            return false;
        }
        MemoryAccount account = gates[index].account;
        Block first = whole ? account.takeOrAllocate() : Payloads.takeChain(account, blocks);
        if (first == null) {
            return false;
        }
        try {
            if (whole) {
                first.prepareToSend(index, sizes.wholeFlags(), deadlineNs, first);
                Payloads.pack(source, offset, length, tag, first);
            } else {
                Payloads.fragment(source, offset, length, first, sizes.fragmentBytes(length), index, deadlineNs);
                first.tail.addMessage(tag);
            }
        } catch (Throwable fromSource) {
            Block.releaseChain(first);
            throw fromSource;
        }

        if (first.isPacked() && channels.get(index).mode() != Channel.Mode.LATEST) {
            first.allowAppends();
        }
        queue.push(first);
        return true;
    }

    /** Promises a message its place. After {@link SendResult#QUEUED}, the claim must be committed or aborted. */
    SendResult admitClaim(int index, int length) {

        if (length < 0 || length > Math.max(maxClaimBytes, Math.min(context.datagramBytes, context.maxMessageBytes))) {
            Require.between("claim length", length, 0, framing.maxUnfragmentedBytes());
        }
        boolean open = opened; // Read first, as in offer().
        if (length > maxClaimBytes) {
            return tooLarge();
        }

        claims.open(); // Before the look at the gate, so that an agent which shuts that sees the claim.
        SendResult result = open && !isShutByClose(index) ? gates[index].peek() : answerNotOpen(index);
        result = result == SendResult.QUEUED && !hasMemory(index, wholeBlocks(length))
                ? SendResult.BACK_PRESSURED
                : result;
        if (result != SendResult.QUEUED) {
            claims.abort();
        }
        return result == SendResult.BACK_PRESSURED ? refuse(index) : result;
    }

    void commitClaim(int index, byte[] bytes, int length, long tag, long deadlineNs, MessageSink events) {
        boolean live = claims.beginCommit();
        try {
            if (!live) {
                failLate(index, tag, events);
            } else {
                gates[index].enterClaimed(length + ChannelGate.MESSAGE_OVERHEAD_BYTES);
                queue(framing, index, bytes, 0, length, tag, deadlineNs, true);
            }
        } finally {
            claims.endCommit();
        }
    }

    /** The connection ended while the claim was open, and its agent may be gone. */
    private void failLate(int index, long tag, MessageSink events) {
        context.counters.increment(Count.MESSAGES_UNCONFIRMED);
        if (tag != Connection.NO_RECEIPT) {
            Block block = gates[index].account.takeOrAllocate();
            block.channel = index;
            block.receipt = Receipt.NOT_CONFIRMED;
            block.addMessage(tag);
            events.post(block, block);
        }
    }

    /** Tells the polling thread whether the close event may go ahead of the claims that are still open. */
    public boolean settleClaims() {
        int abandoned = claims.abandonOverdue(context.clock.nowNs());
        if (abandoned > 0) {
            context.faults.onClaimsAbandoned(abandoned);
        }
        return claims.isSettled();
    }

    private static int wholeBlocks(int length) {
        return length <= MemoryBudget.SMALL_BYTES ? MemoryAccount.SMALL_MESSAGE : 1;
    }

    private boolean hasMemory(int index, int blocks) {
        boolean has = gates[index].account.hasRoomToSend(blocks, peerSilent);
        if (!has) {
            gates[index].wantedBlocks = blocks;
        }
        return has;
    }

    private SendResult answerNotOpen(int index) {
        return isShutByClose(index) || gates[index].peek() == SendResult.CLOSED
                ? SendResult.CLOSED
                : SendResult.BACK_PRESSURED;
    }

    private boolean isShutByClose(int index) {
        return closing && !channels.isSystem(index) && !mayAnswer.getAsBoolean();
    }

    private SendResult tooLarge() {
        context.counters.increment(Count.SENDS_TOO_LARGE);
        return SendResult.TOO_LARGE;
    }

    private SendResult refuse(int index) {
        context.counters.increment(Count.SENDS_BACK_PRESSURED);
        if (!channels.isSystem(index)) {
            hold.flush(); // A full channel could otherwise wait for a flush that waits for room.
        }
        if (REFUSED.set(this, index)) {
            onRefused.run();
        }
        return SendResult.BACK_PRESSURED;
    }

    long claimDeadlineNs(int index) {
        return deadlineNs(channels.get(index).timeToLiveNs());
    }

    private long deadlineNs(long timeToLiveNs) {
        return timeToLiveNs == 0 ? Time.NEVER : context.clock.nowNs() + timeToLiveNs;
    }

    /** Has the application's channels take only answers from now on, and shuts the system's if {@code system}. */
    public void beginClosing(boolean system) {
        closing = true;
        hold.end();
        for (int i = 0; i < gates.length; i++) {
            if (system && channels.isSystem(i)) {
                gates[i].setShut(true);
            }
        }
    }

    /** Shuts the application's channels to answers too, or opens them again. */
    public void setShutToAnswers(boolean shut) {
        for (int i = 0; i < gates.length && !channels.isSystem(i); i++) {
            gates[i].setShut(shut);
        }
    }

    // The rest is the agent's.

    /** Queues an empty message, unless the channel has one queued already. */
    public void offerEmptyIfIdle(int index) {
        if (gates[index].queuedBytes() == 0
                && gates[index].enter(ChannelGate.MESSAGE_OVERHEAD_BYTES) == SendResult.QUEUED) {
            queue(framing, index, NO_BYTES, 0, 0, Connection.NO_RECEIPT, Time.NEVER, true);
        }
    }

    public void setPeerSilent(boolean silent) {
        if (silent != peerSilent) {
            peerSilent = silent;
        }
    }

    public Framing framing() {
        return framing;
    }

    public int maxClaimBytes() {
        return maxClaimBytes;
    }

    public boolean isPeerSilent() {
        return peerSilent;
    }

    public void open(Framing agreed) {
        maxClaimBytes = 0;
        resize(agreed);
        opened = true;
    }

    /** Sets the sizes for messages from now on. */
    public void resize(Framing sizes) {
        maxClaimBytes = Math.max(maxClaimBytes, sizes.maxUnfragmentedBytes());
        framing = sizes;
    }

    /** Names who takes the messages. It must come before {@link #open}. */
    public void setReader(SendQueue.Reader reader) {
        sendQueues = new SendQueue[gates.length];
        Arrays.setAll(sendQueues, i -> new SendQueue(channels.isSystem(i) ? context.systemHold : hold, reader));
    }

    /** Returns a bit for each channel that has refused a send and not been called writable since. */
    public long refusedChannels() {
        return refusedChannels;
    }

    /** Tells whether a refused channel has room again, and if so takes it off the list. */
    public boolean takeWritable(int index) {
        if (!gates[index].isHalfEmpty() || !gates[index].account.hasRoomToSend(gates[index].wantedBlocks, peerSilent)) {
            return false;
        }
        gates[index].wantedBlocks = MemoryAccount.SMALL_MESSAGE;
        REFUSED.clear(this, index);

        return true;
    }

    /** Tells whether a refused channel has been shut, and if so takes it off the list. */
    public boolean takeShut(int index) {
        boolean shut = gates[index].peek() == SendResult.CLOSED;
        if (shut) {
            REFUSED.clear(this, index);
        }
        return shut;
    }

    /** Tells whether no message is queued or claimed. */
    public boolean isEmpty() {
        return claims.isEmpty()
                && ChannelGate.queuedBytes(gates) == 0; // In this order, as a commit moves from one to the other.
    }

    /** Tells whether a message that was admitted has yet to reach the agent or to be discarded by it. */
    public boolean hasStragglers() {
        return claims.isCommitting() || ChannelGate.queuedBytes(gates) > 0;
    }

    /** Sends nothing more, and tells whether reliable messages were left unsent. */
    public boolean end(long nowNs) {
        claims.onEnded(nowNs);
        return !claims.isEmpty()
                || IntStream.range(0, gates.length)
                        .anyMatch(i -> channels.get(i).mode().isReliable() && gates[i].queuedBytes() > 0);
    }

    public ChannelGate gate(int index) {
        return gates[index];
    }
}
