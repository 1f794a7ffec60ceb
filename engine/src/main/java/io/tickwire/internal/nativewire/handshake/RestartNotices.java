package io.tickwire.internal.nativewire.handshake;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.Security;
import io.tickwire.codec.handshake.AnswerBody;
import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.RestartPackets;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.Tagger;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;
import org.agrona.collections.LongHashSet;

/**
 * The server's side of telling a client that it has restarted, or no longer has its connection. Answering makes no
 * garbage.
 *
 * <p>The notice for an unknown id is only a hint, so collecting notices gains nothing. The client then asks about the
 * run that welcomed it, and the reply is tagged with a key from its welcome. Only a server with the same private key,
 * name and local address can derive that key again, and a run never disowns a connection that it has.
 */
final class RestartNotices {
    private static final long HINT_INTERVAL_NS = Time.SECOND_NS / 5000;
    private static final long HINT_BURST_NS = 1000 * HINT_INTERVAL_NS;

    private final HandshakePackets packets;
    private final byte[] master;
    private final long runId;
    private final byte[] key = new byte[AnswerBody.RESTART_KEY_BYTES];
    private final Address bound = new Address();
    private final LongHashSet knownSerials = new LongHashSet();
    private long hintsPaidUntilNs;

    RestartNotices(ServiceContext context, byte[] serverSecret) {
        packets = HandshakePackets.of(context);
        byte[] name = context.settings().get(Security.SERVER_NAME).getBytes(UTF_8);
        master = Secrets.hash("tickwire restart".getBytes(UTF_8), serverSecret, name);
        runId = context.host().random().nextLong();
    }

    /** Starts the tag of a reply, which both ends compute. */
    static Tagger replyTag(Tagger tagger, byte[] restartKey, DirectBuffer reply) {
        return tagger.start(restartKey).add(HandshakeHeader.nonce(reply)).add(RestartPackets.restarted(reply));
    }

    long runId() {
        return runId;
    }

    void forget(long serial) {
        knownSerials.remove(serial);
    }

    /**
     * Returns the restart key for a join of this run. Until {@link #forget}, queries about it are told that the
     * connection is alive.
     */
    byte[] register(Route route, long serial) {
        knownSerials.add(serial);
        deriveKey(route, runId, serial);
        return key.clone();
    }

    void onUnknownConnection(Datagram datagram, int connectionId, long nowNs) {
        if (datagram.length() > RestartPackets.UNKNOWN_BYTES && hintsPaidUntilNs < nowNs + HINT_BURST_NS) {
            hintsPaidUntilNs = Math.max(hintsPaidUntilNs, nowNs) + HINT_INTERVAL_NS;
            packets.counters.increment(Count.RESTART_HINTS_SENT);
            RestartPackets.writeUnknown(packets.out, connectionId);
            packets.send(datagram.route, RestartPackets.UNKNOWN_BYTES);
        }
    }

    /** Has no rate limit, since a flood could then silence the reply that keeps a live connection open. */
    void onQuery(Datagram query) {
        packets.counters.increment(Count.RESTART_QUERIES);
        long askedRunId = RestartPackets.runId(query.buffer);
        long serial = RestartPackets.serial(query.buffer);
        int word = RestartPackets.RESTARTED;
        if (askedRunId == runId && knownSerials.contains(serial)) {
            word = RestartPackets.KNOWN;
        } else if (askedRunId == runId && RestartPackets.knowsEnded(query.buffer)) {
            word = RestartPackets.ENDED;
        }
        deriveKey(query.route, askedRunId, serial);
        RestartPackets.writeReply(packets.out, HandshakeHeader.nonce(query.buffer), word);
        replyTag(packets.tagger, key, packets.out).writeTo(packets.out, RestartPackets.TAG_OFFSET);
        packets.send(query.route, RestartPackets.REPLY_BYTES);
    }

    private void deriveKey(Route route, long run, long serial) {
        Address local = route.local;
        if (local.port() == 0) {
            bound.set(route.socket().localAddress());
            local = bound;
        }
        packets.tagger.start(master).add(local).add(run).add(serial).writeTo(key);
    }
}
