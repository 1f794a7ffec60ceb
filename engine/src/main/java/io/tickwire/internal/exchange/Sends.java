package io.tickwire.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.Claim;
import io.tickwire.SendResult;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryAccount;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Time;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Admits one connection's messages, from any thread, and passes them to the agent or answers why not. */
public final class Sends {
    final ChannelGate[] gates;
    volatile Framing framing;

    private final ConnectionHandle handle;
    private final Exchange exchange;
    private final ChannelTable channels;
    private final MemoryAccount account;
    private final AtomicLong refusedChannels = new AtomicLong();
    private @Nullable Intake intake;

    /** Published by the handle's change of state to open. */
    private int wireId;

    Sends(ConnectionHandle handle, Exchange exchange, ChannelTable channels, Framing framing) {
        this.handle = handle;
        this.exchange = exchange;
        this.channels = channels;
        this.framing = framing;
        account = new MemoryAccount(exchange.pool);
        gates = new ChannelGate[channels.size()];
        Arrays.setAll(gates, i -> new ChannelGate(exchange.queueBytes(channels.get(i))));
    }

    SendResult offer(Channel channel, Object source, int offset, int length, long tag, long timeToLiveNs) {
        int index = channels.indexOf(channel);
        boolean open = handle.isOpen(); // Read first: the framing is final only once the connection is open.
        Framing sizes = framing;
        sizes.check(length, exchange.maxMessageBytes, timeToLiveNs);
        if (length > sizes.maxMessageBytes()) {
            return tooLarge();
        }
        boolean small = length <= sizes.maxUnfragmentedBytes();
        SendResult result = admit(index, open, length, small ? 1 : sizes.blocksFor(length));
        if (result != SendResult.QUEUED) {
            return result;
        }
        long deadlineNs = deadlineNs(timeToLiveNs);
        boolean queued = small
                ? queueWhole(index, source, offset, length, tag, deadlineNs)
                : queueFragments(index, source, offset, length, tag, deadlineNs);
        return queued ? result : withdraw(index, length);
    }

    /** The thread that runs the agent has no threads to cross, and saves the ring's copy. */
    private boolean queueWhole(int index, Object source, int offset, int length, long tag, long deadlineNs) {
        Outbox outbox = outbox(index);
        if (exchange.seat().tryTakeAsRegular()) {
            try {
                if (outbox.mayBypass()) {
                    return requireNonNull(intake).take(index, source, offset, length, tag, deadlineNs);
                }
            } finally {
                exchange.seat().leave();
            }
        }
        int record = outbox.claim(wireId, index, length, deadlineNs);
        if (record < 0) {
            return false;
        }
        Payloads.copy(source, offset, length, outbox.buffer(), record + Outbox.HEADER_BYTES);
        outbox.commit(record, length, tag);
        return true;
    }

    private boolean queueFragments(int index, Object source, int offset, int length, long tag, long deadlineNs) {
        Outbox outbox = outbox(index);
        Block chain = Payloads.takeChain(account, framing.blocksFor(length));
        if (chain == null) {
            return false;
        }
        Payloads.fragment(source, offset, length, chain, framing.blockBytes(), index, deadlineNs);
        chain.tail.addMessage(tag);
        int record = outbox.claim(wireId, index, 0, Time.NEVER); // Claimed last: an open claim holds up the ring.
        if (record < 0) {
            Block.releaseChain(chain);
            return false;
        }
        outbox.commitChain(record, chain);
        return true;
    }

    SendResult claim(Channel channel, int length, Claim claim) {
        int index = channels.indexOf(channel);
        QueueClaim space = (QueueClaim) claim;
        space.requireUnused();
        boolean open = handle.isOpen();
        if (length < 0 || length > Math.min(exchange.datagramBytes, exchange.maxMessageBytes)) {
            Require.between("claim length", length, 0, framing.maxUnfragmentedBytes());
        }
        if (length > framing.maxUnfragmentedBytes()) {
            return tooLarge();
        }
        SendResult result = admit(index, open, length, 1);
        if (result != SendResult.QUEUED) {
            return result;
        }
        int record = outbox(index).claim(wireId, index, length, deadlineNs(channel.timeToLiveNs()));
        if (record < 0) {
            return withdraw(index, length);
        }
        space.hold(outbox(index), gates[index], record, length);
        return result;
    }

    private SendResult admit(int index, boolean open, int length, int blocks) {
        if (!open) {
            return handle.isShut() ? SendResult.CLOSED : refuse(index);
        }
        if (!hasMemory(index, blocks)) {
            gates[index].wantedBlocks = blocks;
            return refuse(index);
        }
        SendResult result = gates[index].enter(length + ChannelGate.MESSAGE_OVERHEAD_BYTES);
        return result == SendResult.BACK_PRESSURED ? refuse(index) : result;
    }

    private boolean hasMemory(int index, int blocks) {
        return account.hasRoomToSend(blocks, channels.get(index).priority() == 0);
    }

    private SendResult tooLarge() {
        exchange.sendsTooLarge.incrementAndGet();
        return SendResult.TOO_LARGE;
    }

    private SendResult withdraw(int index, int length) {
        gates[index].leave(length + ChannelGate.MESSAGE_OVERHEAD_BYTES);
        return refuse(index);
    }

    private SendResult refuse(int index) {
        exchange.sendsBackPressured.incrementAndGet();
        if (Masks.set(refusedChannels, index)) {
            outbox(index).flush(); // A full channel could otherwise wait for a flush that waits for room.
            handle.requestAttention();
        }
        return SendResult.BACK_PRESSURED;
    }

    private long deadlineNs(long timeToLiveNs) {
        return timeToLiveNs == 0 ? Time.NEVER : exchange.clock.nowNs() + timeToLiveNs;
    }

    private Outbox outbox(int index) {
        return channels.isSystem(index)
                ? handle.inboxes().useSystemLane().outbox()
                : exchange.application().outbox();
    }

    void shut() {
        for (ChannelGate gate : gates) {
            gate.shut();
        }
    }

    // The rest is the agent's.

    void open(int connectionId, Framing agreed) {
        wireId = connectionId;
        framing = agreed;
    }

    /** Names the session that takes messages from the thread that runs the agent. */
    public void setIntake(Intake session) {
        intake = session;
    }

    /** Returns a bit for each channel that has refused a send and not been called writable since. */
    public long refusedChannels() {
        return refusedChannels.get();
    }

    /** Tells the application that a channel is writable, if it is. */
    public boolean trySignalWritable(int index) {
        if (!gates[index].isHalfEmpty()
                || !hasMemory(index, gates[index].wantedBlocks)
                || !outbox(index).hasRoom()) {
            return false;
        }
        gates[index].wantedBlocks = 1;
        Masks.clear(refusedChannels, index);
        handle.inboxes().postWritable(index);
        return true;
    }

    /** No writable event comes to a closing connection, so a handler that waits for one must be woken otherwise. */
    public void resumeRefusedChannels() {
        for (long rest = Masks.take(refusedChannels); rest != 0; rest &= rest - 1) {
            handle.inboxes().resume(Long.numberOfTrailingZeros(rest));
        }
    }

    public boolean hasQueuedReliableData() {
        return IntStream.range(0, gates.length)
                .anyMatch(i -> channels.get(i).mode().isReliable() && gates[i].queuedBytes() > 0);
    }

    public ChannelGate gate(int index) {
        return gates[index];
    }

    public MemoryAccount account() {
        return account;
    }
}
