package io.tickwire.internal.nativewire;

import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.support.Time;

/**
 * Notices that a client may have moved. The server cannot find it at a new address, so the client must speak first, and
 * from a socket that is no longer connected to the old route. It does so when something that it expects is overdue: an
 * ACK, or the next data of a stream. An idle connection expects nothing, and a stream that ends costs one ping.
 */
final class SilenceWatch {
    /** Outlasts common jitter, and still leaves time to repeat a lost ping within half a second. */
    private static final long PATIENCE_NS = 125 * Time.MILLISECOND_NS;
    /** Data that comes more seldom is no stream, and is left to the keep-alive. */
    private static final long MAX_GAP_NS = 2 * Time.SECOND_NS;
    /** A long gap is forgotten once data has flowed for a quarter of its length, and so outlasts a burst. */
    private static final int GAP_DECAY = 4;

    /** Reports go about once a second, so this long without an answer to one is no chance loss. */
    private static final long UNANSWERED_NS = 3 * Time.SECOND_NS;

    private final Pings pings;
    private final boolean client;
    private boolean connected;
    private long dataNs = -Time.NEVER / 2;
    private long gapNs;
    private long askedNs;
    private long pingedNs = Long.MIN_VALUE;
    private long streamDueNs = Time.NEVER;

    SilenceWatch(Pings pings, boolean client, long nowNs) {
        askedNs = nowNs;
        this.pings = pings;
        this.client = client;
        connected = client;
    }

    /**
     * Takes any datagram. A client that only listens is owed no ACK, and so would not notice that the way to its server
     * has died. Its reports go unanswered then, and it pings.
     */
    void onHeard(long answeredNs, long awaitedSinceNs, long nowNs) {
        if (client && awaitedSinceNs == Time.NEVER && nowNs - Math.max(answeredNs, askedNs) >= UNANSWERED_NS) {
            askedNs = nowNs;
            pings.probe(false);
        }
    }

    /** Takes the arrival of a datagram with data. ACKs and pings make no stream, or each ping would cause the next. */
    void onData(long nowNs) {
        long sampleNs = nowNs - dataNs;
        boolean streaming = client && sampleNs <= MAX_GAP_NS;
        dataNs = nowNs;
        gapNs = streaming ? Math.max(sampleNs, gapNs - GAP_DECAY * sampleNs) : 0;
        streamDueNs = streaming ? nowNs + gapNs + PATIENCE_NS : Time.NEVER;
    }

    /**
     * Returns when {@link #onOverdue} is to be called. A missing ACK needs only the disconnect, since datagrams or tail
     * probes follow anyway.
     *
     * @param awaitedSinceNs when the oldest datagram that is owed an ACK was sent, or {@link Time#NEVER}
     */
    long dueNs(long awaitedSinceNs, long answerTimeoutNs) {
        long patienceNs = awaitedSinceNs <= pingedNs ? 0 : PATIENCE_NS; // It was spent on the stream.
        return connected && awaitedSinceNs != Time.NEVER
                ? Math.min(streamDueNs, awaitedSinceNs + Math.max(patienceNs, answerTimeoutNs))
                : streamDueNs;
    }

    /** Unties, and pings if it is the stream that is overdue. */
    void onOverdue(NetworkPath path, long nowNs) {
        boolean streamBroke = nowNs >= streamDueNs;
        // A fast stream on a short path gains most from the tie, and has time to try with it first.
        if (connected && (!streamBroke || gapNs + path.answerTimeoutNs() > PATIENCE_NS)) {
            connected = false;
            path.route.socket().disconnect();
            path.onAnswered(); // Probes that took the old route are no reason to back off on the new one.
        }
        if (streamBroke) {
            streamDueNs = Time.NEVER;
            pingedNs = nowNs;
            pings.probe(false);
        }
    }
}
