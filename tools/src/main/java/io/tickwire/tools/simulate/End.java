package io.tickwire.tools.simulate;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import io.tickwire.udt.Udt;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** One end of a connection: it sends random messages, and checks the order of its events. */
final class End {
    /** An application that takes this long to accept leaves its answer too little of the connect timeout. */
    private static final long LATE_ANSWER_NS = 9_000_000_000L;

    private static final Set<CloseReason.Cause> ORDINARY_ENDINGS = Set.of(
            CloseReason.Cause.CLOSED,
            CloseReason.Cause.CLOSED_BY_PEER,
            CloseReason.Cause.TRUNCATED,
            CloseReason.Cause.REFUSED,
            CloseReason.Cause.SERVER_FULL);

    final int id;
    /** The id of the client's end. A handshake that starts again can give one client end several server ends. */
    final int dialId;

    final Application node;
    private final long bornNs;
    final SendRecord ledger;

    @Nullable
    ByteStream stream;

    boolean knowsServerName;

    private final World world;
    private final Referee referee;
    private final Dice dice;
    private final Claims claims;
    private final List<Channel> backPressured = new ArrayList<>();
    private @Nullable Connection connection;
    private @Nullable End peer;
    private @Nullable CloseReason closeReason;
    private long closedNs;
    private long acceptedNs = -1;
    private boolean opened;
    private boolean failed;

    End(World world, Application node, int id, int dialId) {
        this.world = world;
        this.referee = world.referee;
        this.dice = world.dice;
        this.node = node;
        bornNs = world.sim.nowNs();
        this.id = id;
        this.dialId = dialId;
        ledger = new SendRecord(referee, "end " + id);
        claims = new Claims(world, this);
    }

    void bind(Connection handle) {
        connection = handle;
        handle.attach(this);
    }

    Connection connection() {
        return requireNonNull(connection);
    }

    /** Tells whether the application has a connection here whose last event is still to come. */
    boolean isLive() {
        return connection != null && closeReason == null && !node.hasCrashed();
    }

    byte[] joinPayload() {
        return ByteBuffer.allocate(Integer.BYTES).putInt(id).array();
    }

    boolean hasOpened() {
        return opened;
    }

    boolean isOpen() {
        return isLive() && opened && connection().isOpen();
    }

    /** Tells whether this end and the other are both open, on the native wire. */
    boolean isInPlay() {
        return isOpen() && isNative() && peer != null && peer.isOpen();
    }

    boolean isNative() {
        return connection().protocol().equals(World.PROTOCOL);
    }

    End peer() {
        return requireNonNull(peer);
    }

    /** Sends a random message, and returns the bytes queued. */
    int sendOne() {
        if (stream != null) {
            return stream.writeSome();
        }
        Channel channel = dice.pick(connection().protocol().channels());
        int length =
                Math.min(pickLength(), isNative() ? connection().maxMessageBytes() : Application.LEAST_MESSAGE_LIMIT);
        return send(channel, length, dice.oneIn(12) ? dice.millis(1, 500) : null) ? length : 0;
    }

    /** Sends a message unless its channel waits for a writable event, and tells whether it was taken. */
    boolean send(Channel channel, int length, @Nullable Duration timeToLive) {
        if (backPressured.contains(channel)) {
            return false;
        }
        boolean tagged = dice.oneIn(2);
        SendResult result = timeToLive == null && length <= connection().maxUnfragmentedBytes() && dice.oneIn(4)
                ? claims.send(channel, length, tagged)
                : sendCopy(channel, length, tagged, timeToLive);
        if (result == SendResult.BACK_PRESSURED) {
            backPressured.add(channel);
        }
        return result == SendResult.QUEUED;
    }

    private int pickLength() {
        if (dice.oneIn(8)) {
            return dice.oneIn(2)
                    ? dice.scale(1000, 70_000)
                    : connection().maxUnfragmentedBytes() * dice.between(1, 2) + dice.between(-3, 6);
        }
        return dice.scale(Content.MIN_BYTES, 600);
    }

    private SendResult sendCopy(Channel channel, int length, boolean tagged, @Nullable Duration timeToLive) {
        SendResult result = connection()
                .send(channel, new UnsafeBuffer(nextContent(length)), 0, length, nextTag(tagged), timeToLive);
        if (result == SendResult.QUEUED) {
            long timeToLiveNs = timeToLive == null ? channel.timeToLiveNs() : timeToLive.toNanos();
            ledger.onSent(channel, length, tagged, expiryNs(timeToLiveNs));
        }
        return result;
    }

    byte[] nextContent(int length) {
        return Content.of((long) id << Integer.SIZE | ledger.nextNumber(), length);
    }

    long nextTag(boolean tagged) {
        return tagged ? ledger.nextNumber() : Connection.NO_RECEIPT;
    }

    /** Returns the earliest that a message can expire, which is on a host whose clock runs fast. */
    long expiryNs(long timeToLiveNs) {
        long driftNs = timeToLiveNs * Weather.MAX_DRIFT_PPM / 1_000_000;
        return timeToLiveNs == 0 ? SendRecord.NEVER : world.sim.nowNs() + timeToLiveNs - driftNs;
    }

    void accept(JoinRequest request) {
        acceptedNs = world.sim.nowNs();
        request.accept(this);
    }

    /** Notes an exception that must end the connection, unless that has had its last event. */
    void onHandlerFailed() {
        failed |= closeReason == null;
    }

    void onOpen() {
        referee.note(this, "opens");
        referee.check(!opened && closeReason == null, Rule.ONE_FINAL_EVENT, this, "opened twice, or after its close");
        opened = true;
        if (connection().protocol().equals(Udt.Mode.STREAM.protocol())) {
            stream = new ByteStream(world, this);
        }
    }

    void onMessage(Message message) {
        checkBetweenOpenAndClose("a message");
        referee.check(!failed, Rule.CONTAINMENT, this, "got a message after its handler failed");
        boolean exact = Content.isExactly(message.buffer(), message.offset(), message.length());
        referee.check(exact, Rule.LENT_BUFFERS, this, "can reach bytes around a message");
        long key = Content.keyOf(message.toBytes());
        End sender = world.end((int) (key >> Integer.SIZE));
        if (sender == null || !isPeer(sender)) {
            referee.check(false, Rule.INTEGRITY, this, "got bytes that its peer never sent on", message.channel());
            return;
        }
        peer = sender;
        sender.peer = this;
        sender.ledger.onArrived((int) key, message.channel(), message.length());
        world.messagesChecked++;
    }

    private boolean isPeer(End other) {
        return peer == null ? other.peer == null && isCounterpart(other) : peer == other;
    }

    private boolean isCounterpart(End other) {
        return other.dialId == dialId && (other.id == dialId) != (id == dialId);
    }

    void onReceipt(Channel channel, long tag, Receipt receipt) {
        checkBetweenOpenAndClose("a receipt");
        ledger.onReceipt(tag, channel, receipt, connection().isOpen());
    }

    void onWritable(Channel channel) {
        checkBetweenOpenAndClose("a writable event");
        backPressured.remove(channel);
    }

    void onClose(CloseReason reason) {
        referee.note(this, "ends:", reason);
        referee.check(closeReason == null, Rule.ONE_FINAL_EVENT, this, "closed twice");
        checkCause(reason);
        SendResult late = connection().send(connection().protocol().channels().get(0), new byte[1]);
        referee.check(late == SendResult.CLOSED, Rule.ONE_FINAL_EVENT, this, "answered", late, "after its close");
        closeReason = reason;
        closedNs = world.sim.nowNs();
        ledger.onClose();
    }

    private void checkCause(CloseReason reason) {
        CloseReason.Cause cause = reason.cause();
        if (failed || cause == CloseReason.Cause.HANDLER_FAILED) {
            boolean agrees = failed && cause == CloseReason.Cause.HANDLER_FAILED;
            referee.check(agrees, Rule.CONTAINMENT, this, failed ? "threw" : "never threw", "and got", reason);
        } else if (cause == CloseReason.Cause.PEER_FAILED) {
            boolean agrees = counterparts().anyMatch(other -> other.failed);
            referee.check(agrees, Rule.CONTAINMENT, this, "has a sound peer and got", reason);
        } else if (cause == CloseReason.Cause.REDIRECTED) {
            referee.check(world.handOffs.hasMoved(this), Rule.REDIRECTS, this, "has not moved and got", reason);
        } else if (world.matchmaker != null
                && (cause == CloseReason.Cause.TOKEN_EXPIRED || cause == CloseReason.Cause.TOKEN_REUSED)) {
            world.matchmaker.onRefused(this, reason);
        } else {
            boolean acceptedTooLate = !opened
                    && cause == CloseReason.Cause.CONNECT_TIMED_OUT
                    && (acceptedNs >= 0
                            || counterparts().anyMatch(end -> end.acceptedNs - end.bornNs >= LATE_ANSWER_NS));
            boolean hadNoRoute = !opened
                    && (world.handOffs.leadsNowhere(this)
                            || (cause == CloseReason.Cause.UNREACHABLE
                                    && world.weather.failedSendsSince(node.host, bornNs)));
            boolean hasCause =
                    ORDINARY_ENDINGS.contains(cause) || hadNoRoute || acceptedTooLate || world.harsh || isAbandoned();
            referee.check(hasCause, Rule.PROGRESS, this, "ended for no good cause:", reason);
        }
    }

    private void checkBetweenOpenAndClose(String event) {
        referee.check(opened && closeReason == null, Rule.ONE_FINAL_EVENT, this, "got", event, "while not open");
    }

    /** Tells whether the other end may have gone with no word, or may never have been there. */
    boolean isAbandoned() {
        if (peer != null) {
            return peer.isGone();
        }
        return world.ends.stream().filter(end -> end.dialId == dialId).count() > 2
                || counterparts().anyMatch(End::isGone);
    }

    private boolean isGone() {
        return !isLive() || !opened || failed || node.isShutDown();
    }

    /** Tells whether the other end may have lost what it had acknowledged, in a crash or behind an exception. */
    private boolean peerMayHaveFailed() {
        return counterparts().anyMatch(other -> other.failed || other.node.hasCrashed());
    }

    Stream<End> counterparts() {
        return world.ends.stream().filter(this::isCounterpart);
    }

    Optional<String> unfinished() {
        if (!isLive()) {
            return Optional.empty();
        } else if (!isOpen()) {
            return Optional.of(this + " neither opens nor ends");
        } else if (!backPressured.isEmpty()) {
            return Optional.of(this + " waits for a writable event on " + backPressured);
        }
        return stream == null ? ledger.unfinished() : stream.unfinished();
    }

    void audit() {
        boolean owed = (acceptedNs >= 0 || connection != null) && closeReason == null && !node.hasCrashed();
        referee.check(!owed, Rule.ONE_FINAL_EVENT, this, "never got its close event");
        if (!peerMayHaveFailed()) {
            ledger.audit(closeReason != null && !closeReason.unconfirmedData());
        }
        if (closeReason != null && promisesAllData(closeReason)) {
            // With no message to tell them apart, any of the ends that its dial made may have been the peer.
            List<Optional<String>> missing = (peer == null ? counterparts() : Stream.of(peer))
                    .map(other -> other.ledger.missingAt(closedNs))
                    .toList();
            referee.check(missing.contains(Optional.empty()), Rule.TRUE_CLOSES, this, "closed without", missing);
        }
    }

    private static boolean promisesAllData(CloseReason reason) {
        return reason.cause() == CloseReason.Cause.CLOSED_BY_PEER
                || (reason.cause() == CloseReason.Cause.REDIRECTED && !reason.unconfirmedData());
    }

    @Override
    public String toString() {
        return "end " + id + " (" + node + ", dial " + dialId + ")";
    }
}
