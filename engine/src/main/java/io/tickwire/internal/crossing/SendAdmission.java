package io.tickwire.internal.crossing;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.Claim;
import io.tickwire.Connection;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryAccount;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Time;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Admits one connection's messages, from any thread, and passes them to the agent or answers why not. */
public final class SendAdmission {
    private static final ChannelMasks<SendAdmission> REFUSED =
            new ChannelMasks<>(AtomicLongFieldUpdater.newUpdater(SendAdmission.class, "refusedChannels"));

    public final ChannelGate[] gates;
    final OpenClaims claims = new OpenClaims();
    final SendRoute route;
    volatile Framing framing;
    /** The most that has ever gone unfragmented, so that a path which narrows fails no claim. */
    volatile int maxClaimBytes;

    private final ConnectionHandle handle;
    private final EndpointQueues queues;
    private final ChannelTable channels;

    private volatile long refusedChannels;
    private @Nullable DirectSender directSender;

    /** Published by {@link #opened}. */
    int wireId;

    private volatile boolean opened;

    /** Once set, the application's channels take only answers. */
    private volatile boolean closing;

    /** Whether the peer owes an acknowledgement that is overdue. */
    private volatile boolean peerSilent;

    SendAdmission(ConnectionHandle handle, EndpointQueues queues, ChannelTable channels, Framing framing) {
        this.handle = handle;
        this.queues = queues;
        this.channels = channels;
        resize(framing);
        route = new SendRoute(this, queues);

        gates = new ChannelGate[channels.size()];
        Arrays.setAll(gates, i -> new ChannelGate(queues.queueBytes(channels.get(i)), queues.budget.newSendAccount()));
    }

    SendResult offer(Channel channel, Object source, int offset, int length, long tag, long timeToLiveNs) {
        int index = channels.indexOf(channel);
        boolean open = opened; // Read first: the framing is final only once the connection is open.
        Framing sizes = framing;
        sizes.check(length, queues.maxMessageBytes, timeToLiveNs);
        if (length > sizes.maxMessageBytes()) {
            return tooLarge();
        }
        boolean small = length <= sizes.maxUnfragmentedBytes();
        SendResult result = check(index, open, small ? wholeBlocks(length) : sizes.blocksFor(length));
        long deadlineNs = deadlineNs(timeToLiveNs);
        if (result == SendResult.QUEUED && small && trySendDirectly(index, source, offset, length, tag, deadlineNs)) {
            return result;
        }
        result = result == SendResult.QUEUED ? gates[index].enter(length + ChannelGate.MESSAGE_OVERHEAD_BYTES) : result;
        if (result != SendResult.QUEUED) {
            return result == SendResult.BACK_PRESSURED ? refuse(index) : result;
        }
        boolean queued = false;
        try {
            if (small) {
                queueWhole(index, source, offset, length, tag, deadlineNs);
            }
            queued = small || queueFragments(sizes, index, source, offset, length, tag, deadlineNs);
        } finally {
            if (!queued) { // Also if the caller's buffer threw.
                gates[index].withdraw(length + ChannelGate.MESSAGE_OVERHEAD_BYTES);
            }
        }
        return queued ? result : refuse(index);
    }

    /** The thread that runs the agent has no threads to cross, and saves the gate's atomic step and the ring's copy. */
    private boolean trySendDirectly(int index, Object source, int offset, int length, long tag, long deadlineNs) {
        if (!queues.agentLock().tryTakeAsPollingThread()) {
            return false;
        }
        try {
            // Another thread may have run the agent, and ended the connection, since the last look at the gate.
            boolean direct = ring(index).mayBypass() && gates[index].peek() == SendResult.QUEUED;
            if (direct) {
                gates[index].enterAsAgent(length + ChannelGate.MESSAGE_OVERHEAD_BYTES);
                DirectSender session = requireNonNull(directSender);
                session.onMessage(index, source, offset, length, tag, deadlineNs, session.batchStartNs());
            }
            return direct;
        } finally {
            queues.agentLock().leave();
        }
    }

    private void queueWhole(int index, Object source, int offset, int length, long tag, long deadlineNs) {
        SendRing ring = ring(index);
        int record = ring.claim(wireId, index, length, deadlineNs);
        if (record >= 0 && ring != ring(index)) {
            ring.abort(record); // The connection has moved, and the agent may have finished with its old ring.
            record = -1;
        }
        if (record < 0) {
            Block block = gates[index].account.takeOrAllocate();
            block.prepareToSend(index, framing.wholeFlags(), deadlineNs, block);
            Payloads.pack(source, offset, length, tag, block);
            addChain(index, block);
            return;
        }
        try {
            Payloads.copy(source, offset, length, ring.buffer(), record + SendRing.HEADER_BYTES);
        } catch (Throwable fromSource) {
            ring.abort(record); // Or it would hold up the ring for good.
            throw fromSource;
        }
        ring.commit(record, length, tag);
    }

    private boolean queueFragments(
            Framing sizes, int index, Object source, int offset, int length, long tag, long deadlineNs) {
        Block chain = Payloads.takeChain(gates[index].account, sizes.blocksFor(length));
        if (chain == null) {
            return false;
        }
        Payloads.fragment(source, offset, length, chain, sizes.fragmentBytes(length), index, deadlineNs);
        chain.tail.addMessage(tag);
        addChain(index, chain);
        return true;
    }

    SendResult claim(Channel channel, int length, Claim claim) {
        int index = channels.indexOf(channel);

        if (length < 0 || length > Math.max(maxClaimBytes, Math.min(queues.datagramBytes, queues.maxMessageBytes))) {
            Require.between("claim length", length, 0, framing.maxUnfragmentedBytes());
        }
        boolean open = opened; // Read first, as in offer().
        if (length > maxClaimBytes) {
            return tooLarge();
        }
        return open
                ? ((ClaimBuffer) claim).open(this, index, length, deadlineNs(channel.timeToLiveNs()))
                : answerEarly(index);
    }

    SendResult admitClaim(int index, int length) {
        claims.open(); // Before the look at the gate, so that an agent which shuts that sees the claim.
        SendResult result = check(index, true, wholeBlocks(length));
        if (result != SendResult.QUEUED) {
            claims.abort();
        }
        return result == SendResult.BACK_PRESSURED ? refuse(index) : result;
    }

    void commitClaim(int index, byte[] bytes, int length, long tag, long deadlineNs) {
        boolean live = claims.beginCommit();
        try {
            if (!live) {
                failLate(index, tag);
            } else if (!trySendDirectly(index, bytes, 0, length, tag, deadlineNs)) {
                gates[index].enterClaimed(length + ChannelGate.MESSAGE_OVERHEAD_BYTES);
                queueWhole(index, bytes, 0, length, tag, deadlineNs);
            }
        } finally {
            claims.endCommit();
        }
    }

    /** The connection ended while the claim was open, and its agent may be gone. */
    private void failLate(int index, long tag) {
        queues.counters.increment(Count.MESSAGES_UNCONFIRMED);
        if (tag != Connection.NO_RECEIPT) {
            Block block = gates[index].account.takeOrAllocate();
            block.channel = index;
            block.receipt = Receipt.NOT_CONFIRMED;
            block.addMessage(tag);
            handle.events().post(block, block);
        }
    }

    /** Tells the polling thread whether the close event may go ahead of the claims that are still open. */
    boolean settleClaims() {
        int abandoned = claims.abandonOverdue(queues.clock.nowNs());
        if (abandoned > 0) {
            queues.faults.onClaimsAbandoned(abandoned);
        }
        return claims.isSettled();
    }

    private static int wholeBlocks(int length) {
        return length <= MemoryBudget.SMALL_BYTES ? MemoryAccount.SMALL_MESSAGE : 1;
    }

    /** Tells whether a message of this many blocks would be admitted now. */
    private SendResult check(int index, boolean open, int blocks) {
        SendResult result = peek(index);
        if (result == SendResult.QUEUED && !gates[index].account.hasRoomToSend(blocks, peerSilent)) {
            gates[index].wantedBlocks = blocks;
            return SendResult.BACK_PRESSURED;
        }
        return result == SendResult.QUEUED && !open ? SendResult.BACK_PRESSURED : result;
    }

    private SendResult peek(int index) {
        boolean refused = closing
                && !channels.isSystem(index)
                && (handle.failure() != null || !handle.events().answers.isOpen());
        return refused ? SendResult.CLOSED : gates[index].peek();
    }

    private SendResult answerEarly(int index) {
        return peek(index) == SendResult.CLOSED ? SendResult.CLOSED : refuse(index);
    }

    private SendResult tooLarge() {
        queues.counters.increment(Count.SENDS_TOO_LARGE);
        return SendResult.TOO_LARGE;
    }

    private SendResult refuse(int index) {
        queues.counters.increment(Count.SENDS_BACK_PRESSURED);
        if (REFUSED.set(this, index)) {
            ring(index).flush(); // A full channel could otherwise wait for a flush that waits for room.
            handle.requestAttention();
        }
        return SendResult.BACK_PRESSURED;
    }

    private long deadlineNs(long timeToLiveNs) {
        return timeToLiveNs == 0 ? Time.NEVER : queues.clock.nowNs() + timeToLiveNs;
    }

    private SendRing ring(int index) {
        return channels.isSystem(index) ? handle.events().useSystemLane().ring() : route.ring();
    }

    private void addChain(int index, Block first) {
        if (channels.isSystem(index)) {
            ring(index).addChain(wireId, first);
        } else {
            route.addChain(wireId, first);
        }
    }

    /** Tells whether a message of the application has been admitted and not yet sent. */
    boolean hasGameMessages() {
        for (int i = 0; i < gates.length; i++) {
            if (!channels.isSystem(i) && gates[i].queuedBytes() > 0) {
                return true;
            }
        }
        return false;
    }

    /** Releases the messages of this connection's room. */
    public void flush() {
        route.ring().flush();
    }

    /** Has the application's channels take only answers from now on, and shuts the system's if {@code system}. */
    void beginClosing(boolean system) {
        closing = true;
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

    public void setPeerSilent(boolean silent) {
        if (silent != peerSilent) {
            peerSilent = silent;
        }
    }

    public boolean isPeerSilent() {
        return peerSilent;
    }

    void open(int connectionId, Framing agreed) {
        wireId = connectionId;
        maxClaimBytes = 0;
        resize(agreed);
        opened = true;
    }

    /** Sets the sizes for messages from now on. */
    public void resize(Framing sizes) {
        maxClaimBytes = Math.max(maxClaimBytes, sizes.maxUnfragmentedBytes());
        framing = sizes;
    }

    /** Names the session that takes messages from the thread that runs the agent. */
    public void setDirectSender(DirectSender session) {
        directSender = session;
    }

    /** Returns a bit for each channel that has refused a send and not been called writable since. */
    public long refusedChannels() {
        return refusedChannels;
    }

    /** Tells the application that a channel is writable, if it is. */
    public boolean trySignalWritable(int index) {
        if (!gates[index].isHalfEmpty() || !gates[index].account.hasRoomToSend(gates[index].wantedBlocks, peerSilent)) {
            return false;
        }
        gates[index].wantedBlocks = MemoryAccount.SMALL_MESSAGE;
        REFUSED.clear(this, index);
        handle.events().postWritable(index);
        return true;
    }

    /** No writable event comes to a shut channel, so a handler that waits for one must be woken otherwise. */
    public void resumeRefusedChannels() {
        for (long rest = refusedChannels; rest != 0; rest &= rest - 1) {
            int index = Long.numberOfTrailingZeros(rest);
            if (gates[index].peek() == SendResult.CLOSED) { // A drain leaves the transfers' channels open.
                REFUSED.clear(this, index);
                handle.events().resume(index);
            }
        }
    }

    /** Tells whether no message is queued or claimed. */
    public boolean isEmpty() {
        return claims.isEmpty()
                && handle.stats().queuedBytes() == 0; // In this order, as a commit moves from one to the other.
    }

    /** Tells whether a message that was admitted has yet to reach the agent or to be discarded by it. */
    public boolean hasStragglers() {
        return claims.isCommitting() || handle.stats().queuedBytes() > 0;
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
