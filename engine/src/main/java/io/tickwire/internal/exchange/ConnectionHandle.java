package io.tickwire.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.Claim;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.internal.capture.Tap;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryAccount;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Time;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The application's side of a connection: it admits messages into the outbox, and leaves requests for the agent. */
public final class ConnectionHandle implements Connection, Tap.Holder {
    private enum State {
        CONNECTING,
        OPEN,
        SHUT
    }

    final Exchange exchange;
    private final ChannelTable channels;
    private final long id;
    private final ChannelGate[] gates;
    private final MemoryAccount account;
    private final LiveStats stats;
    private final Inboxes inboxes;

    private final AtomicReference<State> state = new AtomicReference<>(State.CONNECTING);
    private final AtomicReference<@Nullable String> closeRequest = new AtomicReference<>();
    private final AtomicLong refusedChannels = new AtomicLong();
    private final AtomicBoolean attentionRequested = new AtomicBoolean();
    private final Runnable attend = this::attend;
    private Runnable onAttention = () -> {};
    private @Nullable Intake intake;

    private volatile Framing framing;
    private volatile InetSocketAddress remoteAddress;
    private volatile @Nullable Object attachment;
    private volatile @Nullable Tap tap;

    /** Published by the change of state to open. */
    private int wireId;

    /** Makes a handle that counts as a connection until its close event is polled. */
    public ConnectionHandle(Exchange exchange, ChannelTable channels, Framing framing, InetSocketAddress remote) {
        this.exchange = exchange;
        this.channels = channels;
        this.framing = framing;
        this.remoteAddress = remote;
        id = exchange.addConnection();
        account = new MemoryAccount(exchange.pool);
        gates = new ChannelGate[channels.size()];
        Arrays.setAll(gates, i -> new ChannelGate(exchange.queueBytes(channels.get(i))));
        stats = new LiveStats(channels, gates, exchange.clock);
        inboxes = new Inboxes(this, channels, exchange);
    }

    @Override
    public SendResult send(Channel channel, byte[] bytes, int offset, int length, long tag) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        return offer(channel, bytes, offset, length, tag, channel.timeToLiveNs());
    }

    @Override
    public SendResult send(Channel channel, ByteBuffer buffer, long tag) {
        return offer(channel, buffer, buffer.position(), buffer.remaining(), tag, channel.timeToLiveNs());
    }

    @Override
    public SendResult send(
            Channel channel, DirectBuffer buffer, int offset, int length, long tag, @Nullable Duration timeToLive) {
        Objects.checkFromIndexSize(offset, length, buffer.capacity());
        long timeToLiveNs = timeToLive == null ? channel.timeToLiveNs() : Require.timeToLiveNs(timeToLive);
        return offer(channel, buffer, offset, length, tag, timeToLiveNs);
    }

    private SendResult offer(Channel channel, Object source, int offset, int length, long tag, long timeToLiveNs) {
        int index = channels.indexOf(channel);
        boolean open = isOpen(); // Read first: the framing is final only once the connection is open.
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

    @Override
    public SendResult claim(Channel channel, int length, Claim claim) {
        int index = channels.indexOf(channel);
        QueueClaim space = (QueueClaim) claim;
        space.requireUnused();
        boolean open = isOpen();
        if (length < 0 || length > Math.min(exchange.datagramBytes, exchange.maxMessageBytes)) {
            Require.between("claim length", length, 0, maxUnfragmentedBytes());
        }
        if (length > maxUnfragmentedBytes()) {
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
            return state.get() == State.SHUT ? SendResult.CLOSED : refuse(index);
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
            requestAttention();
        }
        return SendResult.BACK_PRESSURED;
    }

    private long deadlineNs(long timeToLiveNs) {
        return timeToLiveNs == 0 ? Time.NEVER : exchange.clock.nowNs() + timeToLiveNs;
    }

    private Outbox outbox(int index) {
        return channels.isSystem(index)
                ? inboxes.useSystemLane().outbox()
                : exchange.application().outbox();
    }

    @Override
    public void resume(Channel channel) {
        inboxes.resume(channels.indexOf(channel));
    }

    @Override
    public void close(String reason) {
        if (closeRequest.compareAndSet(null, requireNonNull(reason, "reason"))) {
            shut();
            requestAttention();
        }
    }

    @Override
    public int maxMessageBytes() {
        return framing.maxMessageBytes();
    }

    @Override
    public int maxUnfragmentedBytes() {
        return framing.maxUnfragmentedBytes();
    }

    @Override
    public boolean isOpen() {
        return state.get() == State.OPEN;
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public Protocol protocol() {
        return channels.protocol();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public LiveStats stats() {
        return stats;
    }

    @Override
    public Endpoint endpoint() {
        return exchange.endpoint;
    }

    @Override
    public @Nullable Object attachment() {
        return attachment;
    }

    @Override
    public void attach(@Nullable Object attachment) {
        this.attachment = attachment;
    }

    @Override
    public @Nullable Tap tap() {
        return tap;
    }

    @Override
    public void setTap(@Nullable Tap tap) {
        this.tap = tap;
    }

    @Override
    public String toString() {
        return "connection " + id + " to " + remoteAddress;
    }

    void requestAttention() {
        if (attentionRequested.compareAndSet(false, true)) {
            exchange.door().submit(attend);
        }
    }

    // The rest is the agent's.

    private void attend() {
        attentionRequested.set(false);
        onAttention.run();
    }

    /** Names what to run when the application closes, is refused, or has read enough to free credit. */
    public void onAttention(Runnable action) {
        onAttention = action;
    }

    /** Names the session that takes messages from the thread that runs the agent. */
    public void setIntake(Intake session) {
        intake = session;
    }

    /** Lets messages in, and tells the application. */
    public void open(int connectionId, Framing agreed, int windowBlocks) {
        wireId = connectionId;
        framing = agreed;
        state.compareAndSet(State.CONNECTING, State.OPEN);
        inboxes.open(windowBlocks);
    }

    /** Lets no more messages in. Any thread may call. */
    public void shut() {
        state.set(State.SHUT);
        for (ChannelGate gate : gates) {
            gate.shut();
        }
    }

    public void setRemoteAddress(InetSocketAddress address) {
        remoteAddress = address;
    }

    public @Nullable String closeRequest() {
        return closeRequest.get();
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
        inboxes.postWritable(index);
        return true;
    }

    /** No writable event comes to a closing connection, so a handler that waits for one must be woken otherwise. */
    public void resumeRefusedChannels() {
        for (long rest = Masks.take(refusedChannels); rest != 0; rest &= rest - 1) {
            inboxes.resume(Long.numberOfTrailingZeros(rest));
        }
    }

    public boolean hasQueuedReliableData() {
        return IntStream.range(0, gates.length)
                .anyMatch(i -> channels.get(i).mode().isReliable() && gates[i].queuedBytes() > 0);
    }

    public ChannelTable channels() {
        return channels;
    }

    public ChannelGate gate(int index) {
        return gates[index];
    }

    public MemoryAccount account() {
        return account;
    }

    public Inboxes inboxes() {
        return inboxes;
    }
}
