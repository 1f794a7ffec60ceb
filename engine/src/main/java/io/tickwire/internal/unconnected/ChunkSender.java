package io.tickwire.internal.unconnected;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.support.TimerHeap;
import io.tickwire.unconnected.Unconnected;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The sending half: gives messages their ids, decides when each goes out, and ends it as confirmed or failed. */
final class ChunkSender {
    /** The unconfirmed chunks toward one address: few enough for a default socket buffer to hold most of them. */
    private static final int WINDOW_CHUNKS = 512;

    /** Some systems wake a thread only every 15.6 ms, so a burst must cover that long or the pace is never reached. */
    private static final double BURST_SECONDS = 0.016;

    private static final int MAX_BURST_BYTES = 64 * 1024;
    private static final long MIN_ANSWER_TIMEOUT_NS = 30 * Time.MILLISECOND_NS;
    private static final long MAX_BACKOFF_NS = 500 * Time.MILLISECOND_NS;

    /** A request may be followed by two padded resend requests for each chunk of its reply, and by this many more. */
    private static final int SPARE_PADDED_REQUESTS = 16;

    private final Long2ObjectHashMap<OutboundMessage> inFlight = new Long2ObjectHashMap<>();
    private final TimerHeap<AddressState> timers = new TimerHeap<>();
    private final HeldIds held;
    private final MessageIds ids;
    private final OutboundQueue outbound;
    private final ChunkedPacketWriter writer;
    private final ChunkTransmitter transmitter;
    private final Consumer<OutboundMessage> onEnd;
    private final long timeoutNs;
    private final int bytesPerSecond;
    private final double burstBytes;
    private final Counters counters;

    ChunkSender(
            ServiceContext context,
            OutboundQueue outbound,
            ChunkedPacketWriter writer,
            Consumer<OutboundMessage> onEnd) {
        Settings settings = context.settings();
        this.outbound = outbound;
        this.writer = writer;
        this.onEnd = onEnd;
        counters = context.counters();
        held = new HeldIds(HeldIds.AT_SENDER_NS, outbound::releaseId);
        ids = new MessageIds(
                context.listeningSocket() != null,
                context.host()::epochMillis,
                context.nowNs(),
                key -> held.isHeld(key) || inFlight.containsKey(key));
        transmitter = new ChunkTransmitter(writer, counters);
        timeoutNs = settings.nanos(Unconnected.TIMEOUT);
        bytesPerSecond = settings.get(Unconnected.BYTES_PER_SECOND);
        burstBytes = Math.max(writer.datagramBytes(), Math.min(MAX_BURST_BYTES, bytesPerSecond * BURST_SECONDS));
    }

    void add(AddressState peer, OutboundMessage message, long nowNs) {
        message.queuedNs = nowNs;
        peer.waiting.add(message.node);
        peer.ownMessages += message.isReply ? 0 : 1;
        timers.set(peer, nowNs);
    }

    void onConfirmation(AddressState peer, int id, long nowNs) {
        OutboundMessage message = answered(peer, id, nowNs);
        if (message != null) {
            finish(peer, message, true, nowNs);
        }
    }

    /** Takes a request for one chunk, or for all if {@code count} is 0. */
    void onResendRequest(AddressState peer, int id, int number, int count, long nowNs) {
        if (count == 0 && ids.onNothingArrived(peer, id)) {
            peer.answeredNs = nowNs;
            timers.set(peer, nowNs);
            return;
        }
        OutboundMessage named = inFlight.get(peer.key | id);
        if (ReplyLoopGuard.isHopCount(number, count) && (named == null || named.chunkCount != count)) {
            peer.loopGuard.onHopCount(id, number);
            return;
        }
        OutboundMessage message = answered(peer, id, nowNs);
        if (message == null) {
            return;
        }
        if (count != 0 && count != message.chunkCount) {
            counters.increment(Count.UNCONNECTED_CONFLICTS);
            return;
        }
        if (nowNs - message.resendRoundNs > peer.rtt.smoothedNs() / 2) {
            message.resendRoundNs = nowNs;
            message.resent.clear();
        }
        message.answers++;
        message.due.set(number, (count == 0 ? message.chunkCount : number) + 1);
        message.due.andNot(message.resent);
        if (!message.due.isEmpty()) {
            peer.ready.add(message.node);
        }
    }

    int doWork(long nowNs, int budget) {
        int count = 0;
        for (; count < budget && timers.nextDueNs() <= nowNs; count++) {
            serve(timers.removeFirst(), nowNs);
        }
        return count + held.release(nowNs, budget);
    }

    long nextWorkNs() {
        return Math.min(timers.nextDueNs(), held.nextReleaseNs());
    }

    void forget(AddressState peer, long nowNs) {
        timers.set(peer, Time.NEVER);
        for (OutboundMessage message = peer.waiting.first(); message != null; message = peer.waiting.first()) {
            failUnsent(peer, message);
        }
        while (peer.chunksInFlight > 0) {
            OutboundMessage ready = peer.ready.first();
            finish(peer, ready != null ? ready : requireNonNull(peer.asked.first()), false, nowNs);
        }
    }

    private @Nullable OutboundMessage answered(AddressState peer, int id, long nowNs) {
        OutboundMessage message = inFlight.get(peer.key | id);
        if (message == null || !message.wasSentWhole()) {
            counters.increment(Count.UNCONNECTED_STRAYS);
            return null;
        }
        if (message.unansweredAsks == 1) { // Karn's rule: after several, the answer could be to any of them.
            peer.rtt.onSample(Math.max(1, nowNs - message.askedNs));
        }
        message.unansweredAsks = 0;
        peer.answeredNs = nowNs;
        timers.set(peer, nowNs);
        return message;
    }

    private void serve(AddressState peer, long nowNs) {
        for (OutboundMessage message = peer.asked.first();
                message != null && askAgainNs(peer, message) <= nowNs;
                message = peer.asked.first()) {
            peer.ready.add(message.node);
        }
        peer.pace.refill(nowNs, bytesPerSecond, burstBytes);
        writer.begin(peer.route);
        OutboundMessage next = nextToSend(peer, nowNs);
        while (next != null && peer.pace.tokens() > 0 && transmitter.transmit(peer, next, nowNs)) {
            peer.asked.add(next.node);
            next = nextToSend(peer, nowNs);
        }
        OutboundMessage asked = peer.asked.first();
        OutboundMessage waiting = peer.waiting.first();
        long dueNs = asked == null ? Time.NEVER : askAgainNs(peer, asked);
        if (next != null) {
            dueNs = peer.pace.reachesNs(burstBytes / 4, bytesPerSecond);
        } else if (waiting != null && fitsWindow(peer, waiting)) { // Only an id is lacking.
            ids.probe(peer, waiting.isReply, writer, nowNs, answerTimeoutNs(peer));
            dueNs = Math.min(dueNs, nowNs + ids.nextTickInNs());
        }
        writer.flush();
        timers.set(peer, dueNs);
    }

    private static boolean fitsWindow(AddressState peer, OutboundMessage message) {
        return peer.chunksInFlight + message.chunkCount <= WINDOW_CHUNKS;
    }

    /** Prefers messages that have begun. A timeout runs from the first chunk, so waiting for a turn does not use it. */
    private @Nullable OutboundMessage nextToSend(AddressState peer, long nowNs) {
        OutboundMessage message = peer.ready.first();
        for (; message != null && message.deadlineNs <= nowNs; message = peer.ready.first()) {
            finish(peer, message, false, nowNs);
        }
        if (message != null) {
            return message;
        }
        message = peer.waiting.first();
        while (message != null && nowNs - Math.max(message.queuedNs, peer.answeredNs) >= timeoutNs) {
            failUnsent(peer, message); // The address has been silent for a whole timeout.
            message = peer.waiting.first();
        }
        if (message == null || !fitsWindow(peer, message)) {
            return null;
        }
        int id = ids.take(peer, nowNs);
        if (id == MessageIds.NONE) {
            return null;
        }
        begin(peer, message, id, nowNs);
        return message;
    }

    private void begin(AddressState peer, OutboundMessage message, int id, long nowNs) {
        peer.chunksInFlight += message.chunkCount;
        message.begin(id, nowNs + timeoutNs);
        inFlight.put(peer.key | id, message);
        peer.ready.add(message.node);
        if (message.replyBytes > 0) {
            long requests = SPARE_PADDED_REQUESTS
                    + 2L * AmplificationLimit.chunkCount(message.replyBytes, writer.datagramBytes());
            peer.paddingBytes =
                    (nowNs < peer.paddingUntilNs ? peer.paddingBytes : 0) + requests * writer.datagramBytes();
            peer.paddingUntilNs = nowNs + 2 * timeoutNs;
        }
    }

    /** Waits two round trips for an answer, and longer as the address stays silent. */
    private long askAgainNs(AddressState peer, OutboundMessage message) {
        long silenceNs = message.askedNs - Math.max(peer.answeredNs, message.queuedNs);
        long waitNs = Math.max(answerTimeoutNs(peer), Math.min(silenceNs / 4, MAX_BACKOFF_NS));
        return Math.min(message.askedNs + waitNs, message.deadlineNs);
    }

    private static long answerTimeoutNs(AddressState peer) {
        return Math.max(2 * peer.rtt.smoothedNs(), MIN_ANSWER_TIMEOUT_NS);
    }

    private void finish(AddressState peer, OutboundMessage message, boolean confirmed, long nowNs) {
        inFlight.remove(peer.key | message.id);
        held.hold(peer.key | message.id, confirmed ? HeldIds.State.DELIVERED : HeldIds.State.FAILED, 0, nowNs);
        peer.chunksInFlight -= message.chunkCount;
        end(peer, message, confirmed);
    }

    private void failUnsent(AddressState peer, OutboundMessage message) {
        outbound.releaseId(peer.key);
        end(peer, message, false);
    }

    private void end(AddressState peer, OutboundMessage message, boolean confirmed) {
        message.node.unlink();
        message.confirmed = confirmed;
        peer.ownMessages -= message.isReply ? 0 : 1;
        onEnd.accept(message);
    }
}
