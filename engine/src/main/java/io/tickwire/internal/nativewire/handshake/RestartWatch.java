package io.tickwire.internal.nativewire.handshake;

import io.tickwire.codec.handshake.AnswerBody;
import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.RestartPackets;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.security.keys.Tagger;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import java.util.random.RandomGenerator;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of {@link RestartNotices}. A second server with the same key, name and local address can prove a
 * restart that never happened. So the client goes on asking for a while, and one reply from the run that welcomed it
 * overrules the rest. If that run itself says that the connection has ended, it is believed at once.
 */
final class RestartWatch {
    private static final int QUERIES = 8;
    private static final long MIN_INTERVAL_NS = 25 * Time.MILLISECOND_NS;
    private static final long REST_NS = Time.SECOND_NS;

    private final HandshakePackets packets;
    private final RandomGenerator random;
    private final Route route;
    private final AnswerBody.Welcome welcome;
    private final long intervalNs;
    private long nonce;
    private int queriesLeft;
    private long dueNs = Time.NEVER;
    private long restUntilNs;
    private boolean reported;
    private @Nullable String verdict;

    RestartWatch(
            HandshakePackets packets, RandomGenerator random, Route route, AnswerBody.Welcome welcome, long rttNs) {
        this.packets = packets;
        this.random = random;
        this.route = route;
        this.welcome = welcome;
        intervalNs = Math.max(MIN_INTERVAL_NS, rttNs / 2);
        nonce = random.nextLong();
    }

    void onHint(DirectBuffer hint, long nowNs) {
        boolean mine = RestartPackets.connectionId(hint) == welcome.greeting().connectionId();
        if (mine && dueNs == Time.NEVER && nowNs >= restUntilNs) {
            startAsking(nowNs);
        } else {
            packets.counters.increment(Count.HANDSHAKE_IGNORED);
        }
    }

    void onReply(DirectBuffer reply, long nowNs) {
        Tagger expected = RestartNotices.replyTag(packets.tagger, welcome.restartKey(), reply);
        if (!expected.matches(reply, RestartPackets.TAG_OFFSET)) {
            packets.counters.increment(Count.HANDSHAKE_FORGED);
        } else if (HandshakeHeader.nonce(reply) == nonce && RestartPackets.restarted(reply) == RestartPackets.ENDED) {
            verdict = "the server has ended this connection";
        } else if (HandshakeHeader.nonce(reply) != nonce || (reported && RestartPackets.restarted(reply) != 0)) {
            packets.counters.increment(Count.HANDSHAKE_IGNORED);
        } else if (RestartPackets.restarted(reply) != 0) {
            reported = true;
            startAsking(nowNs);
        } else {
            reported = false;
            nonce = random.nextLong(); // Replies that are still on their way no longer match.
            dueNs = Time.NEVER;
            restUntilNs = nowNs + REST_NS;
        }
    }

    private void startAsking(long nowNs) {
        queriesLeft = QUERIES;
        dueNs = nowNs;
    }

    /** Asks if that is due, and returns when it next has work. */
    long doWork(long nowNs) {
        if (nowNs < dueNs) {
            return dueNs;
        }
        if (queriesLeft == 0) {
            verdict = reported ? "the server restarted" : verdict;
            dueNs = Time.NEVER;
        } else {
            RestartPackets.writeQuery(packets.out, nonce, welcome.runId(), welcome.serial());
            RestartPackets.markKnowsEnded(packets.out);
            packets.send(route, RestartPackets.QUERY_BYTES);
            queriesLeft--;
            dueNs = nowNs + (queriesLeft == 0 ? 3 * intervalNs : intervalNs);
        }
        return dueNs;
    }

    /** Returns why the server is proven not to have the connection, or null. */
    @Nullable
    String verdict() {
        return verdict;
    }
}
