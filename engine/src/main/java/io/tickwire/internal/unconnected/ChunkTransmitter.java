package io.tickwire.internal.unconnected;

import static io.tickwire.codec.chunked.ChunkedPacket.HEADER_BYTES;

import io.tickwire.internal.memory.Block;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;

/** Puts a message's due chunks and its request for confirmation on the wire, as far as pace and credit allow. */
final class ChunkTransmitter {
    /** More credit comes only with answers, so a resend must leave enough to ask for confirmation again. */
    private static final int RESERVE_BYTES = 5 * HEADER_BYTES;

    private static final int MAX_ASKS_AT_ONCE = 16;

    private final ChunkedPacketWriter writer;
    private final Counters counters;

    ChunkTransmitter(ChunkedPacketWriter writer, Counters counters) {
        this.writer = writer;
        this.counters = counters;
    }

    /** Returns false if the pace stopped it part-way. */
    boolean transmit(AddressState peer, OutboundMessage message, long nowNs) {
        boolean isResend = message.wasSentWhole();
        boolean mustPay = message.isReply && isResend;
        if (message.hops > 0 && !message.due.isEmpty() && peer.credit.trySpend(HEADER_BYTES, 0)) {
            writer.hopCount(message.id, message.hops);
        }
        int number = 1;
        for (Block chunk = message.chunks.first();
                chunk != null && !message.due.isEmpty();
                chunk = chunk.next, number++) {
            if (!message.due.get(number)) {
                continue;
            }
            if (peer.pace.tokens() <= 0) {
                return false;
            }
            if (mustPay && !peer.credit.trySpend(HEADER_BYTES + chunk.length, RESERVE_BYTES)) {
                break;
            }
            send(peer, message, number, chunk);
            if (isResend) {
                message.resent.set(number);
                counters.increment(Count.UNCONNECTED_CHUNKS_RESENT);
            }
        }
        ask(peer, message, mustPay);
        message.askedNs = nowNs;
        message.answers = 0;
        return true;
    }

    private void send(AddressState peer, OutboundMessage message, int number, Block chunk) {
        message.due.clear(number);
        boolean padded = message.paddedBytes > HEADER_BYTES + chunk.length;
        if (padded) {
            writer.flush(); // Other messages' packets must not take the place of the padding.
        }
        writer.chunk(message.id, number, message.chunkCount, chunk.bytes, chunk.length);
        if (padded) {
            writer.flushPadded(message.paddedBytes);
        }
        peer.pace.take(Math.max(message.paddedBytes, HEADER_BYTES + chunk.length));
    }

    /**
     * Asks for confirmation. A peer that does not pad its answers would need many round trips to earn the credit for a
     * resend: an answer earns 30 bytes, and our request costs 10. So while credit is short, each answer is followed by
     * two requests, which doubles the gain in each round.
     */
    private void ask(AddressState peer, OutboundMessage message, boolean mustPay) {
        int asks = message.due.isEmpty() ? 1 : Math.max(1, Math.min(2 * message.answers, MAX_ASKS_AT_ONCE));
        for (int i = 0; i < asks && (!mustPay || peer.credit.trySpend(HEADER_BYTES, 0)); i++) {
            if (i > 0) {
                writer.flush();
            }
            writer.pleaseConfirm(message.id);
            message.unansweredAsks++;
            peer.pace.take(HEADER_BYTES);
        }
    }
}
