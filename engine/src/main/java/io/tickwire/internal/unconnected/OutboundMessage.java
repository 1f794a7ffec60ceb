package io.tickwire.internal.unconnected;

import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.memory.BlockQueue;
import io.tickwire.internal.support.IntrusiveList;
import java.util.BitSet;

/** An outgoing message, one block to a chunk. The sending thread, the agent and the poller own it in turn. */
final class OutboundMessage implements UnconnectedEvent {
    final Route route = new Route();
    final BlockQueue chunks = new BlockQueue();
    long peerKey;
    long tag;
    int chunkCount;

    /** A reply's first transmission is paid for when it is queued, and each resend needs more credit. */
    boolean isReply;

    /** The size that the datagram of each chunk is padded to, or 0. */
    int paddedBytes;

    /** The size of the reply that the padding pays for. */
    int replyBytes;

    /** The hop count that precedes a reply, or 0 for none. */
    int hops;

    // The rest is the agent's.

    final IntrusiveList.Node<OutboundMessage> node = new IntrusiveList.Node<>(this);

    /** The chunks to send, by their number. */
    final BitSet due = new BitSet(ChunkedPacket.MAX_CHUNKS + 1);

    /** The chunks resent since {@link #resendRoundNs}, which a duplicate request must not send once more. */
    final BitSet resent = new BitSet(ChunkedPacket.MAX_CHUNKS + 1);

    long resendRoundNs;
    int id;
    long queuedNs;
    long deadlineNs;

    /** When confirmation was last asked for, or 0 before the first transmission has ended. */
    long askedNs;

    /** The requests for confirmation since the last answer. */
    int unansweredAsks;

    /** The resend requests since confirmation was last asked for. */
    int answers;

    boolean confirmed;

    void begin(int id, long deadlineNs) {
        this.id = id;
        this.deadlineNs = deadlineNs;
        askedNs = 0;
        resendRoundNs = 0;
        unansweredAsks = 0;
        answers = 0;
        due.clear();
        due.set(1, chunkCount + 1);
    }

    boolean wasSentWhole() {
        return askedNs != 0;
    }
}
