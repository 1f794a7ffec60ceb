package io.tickwire.internal.handle;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.Claim;
import io.tickwire.CloseReason;
import io.tickwire.Endpoint;
import io.tickwire.PeerClock;
import io.tickwire.Protocol;
import io.tickwire.Room;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.internal.capture.Tap;
import io.tickwire.internal.events.Recipient;
import io.tickwire.internal.jfr.JfrEvents;
import io.tickwire.internal.room.RoomQueues;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.send.ClaimBuffer;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.send.SendAdmission;
import io.tickwire.internal.service.SystemChannels;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Require;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The application's side of a connection: its state, its two directions, and its requests to the agent. */
public final class ConnectionHandle implements Recipient.Failable, Tap.Holder, JfrEvents.Subject {
    private enum State {
        CONNECTING,
        OPEN,
        /** Only the system channels are still open. */
        DRAINING,
        SHUT
    }

    private static final AtomicReferenceFieldUpdater<ConnectionHandle, State> STATE =
            AtomicReferenceFieldUpdater.newUpdater(ConnectionHandle.class, State.class, "state");
    private static final AtomicReferenceFieldUpdater<ConnectionHandle, String> CLOSE_REQUEST =
            AtomicReferenceFieldUpdater.newUpdater(ConnectionHandle.class, String.class, "closeRequest");
    private static final AtomicIntegerFieldUpdater<ConnectionHandle> ATTENTION =
            AtomicIntegerFieldUpdater.newUpdater(ConnectionHandle.class, "attentionRequested");

    private final EndpointQueues queues;
    private final ChannelTable channels;
    private final long id;
    private final SendAdmission sends;
    private final LiveStats stats;
    private final ConnectionEvents events;

    private volatile State state = State.CONNECTING;
    private volatile @Nullable String closeRequest;
    private volatile int attentionRequested;
    private volatile int wireId;
    private final Runnable attend = this::attend;
    private Runnable onAttention = () -> {};
    private Consumer<CloseReason> onNeverOpened = reason -> {};
    private Predicate<Ticket> redirector = ticket -> false;

    private volatile InetSocketAddress remoteAddress;
    private volatile @Nullable InetSocketAddress localAddress;
    private volatile @Nullable Object attachment;
    private volatile @Nullable Token token;
    private volatile @Nullable Tap tap;
    private volatile @Nullable CloseReason failure;

    /** Makes a handle that counts as a connection until its close event is polled. */
    public ConnectionHandle(EndpointQueues queues, ChannelTable channels, Framing framing, InetSocketAddress remote) {
        this.queues = queues;
        this.channels = channels;

        this.remoteAddress = remote;
        id = queues.addConnection();
        Runnable wantAttention = this::requestAttention;
        sends = new SendAdmission(
                queues.sending, channels, framing, queues.firstRoom.flushes, this::mayAnswer, wantAttention);
        stats = new LiveStats(queues.counters, channels, sends.gates, queues.clock);
        events = new ConnectionEvents(this, channels, sends, stats, queues, wantAttention);
    }

    private boolean mayAnswer() {
        return failure == null && events.answers.isOpen();
    }

    @Override
    public SendResult send(Channel channel, byte[] bytes, int offset, int length, long tag) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        return sends.offer(sendIndex(channel), bytes, offset, length, tag, channel.timeToLiveNs());
    }

    @Override
    public SendResult send(Channel channel, ByteBuffer buffer, long tag) {
        return sends.offer(
                sendIndex(channel), buffer, buffer.position(), buffer.remaining(), tag, channel.timeToLiveNs());
    }

    @Override
    public SendResult send(
            Channel channel, DirectBuffer buffer, int offset, int length, long tag, @Nullable Duration timeToLive) {
        Objects.checkFromIndexSize(offset, length, buffer.capacity());
        long timeToLiveNs = timeToLive == null ? channel.timeToLiveNs() : Require.timeToLiveNs(timeToLive);
        return sends.offer(sendIndex(channel), buffer, offset, length, tag, timeToLiveNs);
    }

    @Override
    public SendResult claim(Channel channel, int length, Claim claim) {
        return ((ClaimBuffer) claim).open(sends, events, sendIndex(channel), length);
    }

    private int sendIndex(Channel channel) {
        int index = channels.indexOf(channel);
        if (channels.isSystem(index)) {
            events.reader(index);
        }
        return index;
    }

    @Override
    public long deliveredTag(Channel channel) {
        return stats.deliveredTag(channel);
    }

    @Override
    public void resume(Channel channel) {
        events.resume(channels.indexOf(channel));
    }

    @Override
    public boolean moveTo(Room room) {
        if (!(requireNonNull(room, "room") instanceof RoomQueues.Owner owner)
                || owner.roomQueues().first != queues.firstRoom) {
            throw new IllegalArgumentException(this + " cannot move to a room of another endpoint");
        }
        return events.application.moveTo(owner.roomQueues());
    }

    @Override
    public Room room() {
        return events.application.room().room;
    }

    @Override
    public void close(String reason) {
        if (CLOSE_REQUEST.compareAndSet(this, null, requireNonNull(reason, "reason"))) {
            events.answers.onOwnClose();
            beginClosing();
            requestAttention();
        }
    }

    @Override
    public void kick(int code, String reason) {
        fail(new CloseReason(CloseReason.Cause.KICKED, requireNonNull(reason, "reason"), false, code));
    }

    @Override
    public boolean redirect(Ticket ticket) {
        requireNonNull(ticket, "ticket");
        return isOpen() && redirector.test(ticket);
    }

    @Override
    public Optional<Token> token() {
        return Optional.ofNullable(token);
    }

    public void setToken(Token verified) {
        token = verified;
    }

    @Override
    public int maxMessageBytes() {
        return sends.framing().maxMessageBytes();
    }

    @Override
    public int maxUnfragmentedBytes() {
        return sends.framing().maxUnfragmentedBytes();
    }

    @Override
    public int maxClaimBytes() {
        return sends.maxClaimBytes();
    }

    @Override
    public boolean isOpen() {
        return state == State.OPEN;
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public int wireId() {
        return wireId;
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
    public @Nullable InetSocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public LiveStats stats() {
        return stats;
    }

    @Override
    public PeerClock peerClock() {
        if (stats.peerClock.want()) {
            requestAttention();
        }
        return stats.peerClock;
    }

    @Override
    public Endpoint endpoint() {
        return queues.endpoint;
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

    @Override
    public boolean hasSystemChannels() {
        return channels.isSystem(channels.size() - 1);
    }

    @Override
    public boolean isOpenToSystem() {
        State now = state;
        return now == State.OPEN || now == State.DRAINING;
    }

    @Override
    public boolean isShutToSystem() {
        return state == State.SHUT;
    }

    @Override
    public void onSystemIdle() {
        if (state == State.DRAINING) {
            beginClosing();
            requestAttention();
        }
    }

    @Override
    public void fail(CloseReason reason) {
        if (failure == null) {
            failure = reason;
            shut();
            requestAttention();
        }
    }

    @Override
    public @Nullable CloseReason failure() {
        return failure;
    }

    public void requestAttention() {
        if (attentionRequested == 0 && ATTENTION.compareAndSet(this, 0, 1)) {
            queues.commands.submit(attend);
        }
    }

    // The rest is the agent's.

    private void attend() {
        attentionRequested = 0;
        onAttention.run();
    }

    /** Names what to run when the application closes, is refused, or has read enough to free credit. */
    public void onAttention(Runnable action) {
        onAttention = action;
    }

    /** Names what serves {@link #redirect}, before the connection opens. */
    public void onRedirect(Predicate<Ticket> action) {
        redirector = action;
    }

    /** Names what to run if the handshake fails, before that starts. */
    public void onNeverOpened(Consumer<CloseReason> action) {
        onNeverOpened = action;
    }

    /** Lets messages in, and tells the application. */
    public void open(int connectionId, Framing agreed) {
        wireId = connectionId;
        sends.open(agreed);
        STATE.compareAndSet(this, State.CONNECTING, State.OPEN);
        JfrEvents.onOpened(this);
        events.open();
    }

    /** Lets no more messages in but answers. Any thread may call. */
    public void beginClosing() {
        state = State.SHUT;
        sends.beginClosing(true);
    }

    /** Lets no more messages in at all. Any thread may call. */
    public void shut() {
        beginClosing();
        sends.setShutToAnswers(true);
    }

    /** Is like {@link #beginClosing}, but the system channels stay open until their service has finished. */
    public void beginDraining() {
        if (queues.system() != null && hasSystemChannels() && STATE.compareAndSet(this, State.OPEN, State.DRAINING)) {
            sends.beginClosing(false);
            events.postWritable(channels.indexOf(SystemChannels.CONTROL));
        } else {
            beginClosing();
        }
    }

    /** Gives a connection that never opened its only event. */
    public void closeUnopened(CloseReason.Cause cause, String text) {
        shut();
        CloseReason reason = new CloseReason(cause, text, false);
        postClose(reason);
        onNeverOpened.accept(reason);
    }

    /** Posts the last event. Nothing is posted after it. */
    public void postClose(CloseReason reason) {
        JfrEvents.onClosed(this, reason);
        events.close(reason);
    }

    public void setRemoteAddress(InetSocketAddress address) {
        remoteAddress = address;
    }

    public void setLocalAddress(InetSocketAddress address) {
        localAddress = address;
    }

    public @Nullable String closeRequest() {
        return closeRequest;
    }

    public ChannelTable channels() {
        return channels;
    }

    public SendAdmission sends() {
        return sends;
    }

    public ConnectionEvents events() {
        return events;
    }
}
