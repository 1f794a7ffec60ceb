package io.tickwire.internal.unconnected;

import io.tickwire.codec.chunked.ChunkedPacket;

/**
 * Keeps two servers from answering each other for ever. The header does not tell a reply from a query, so a reply that
 * could be part of a loop is preceded by its hop count, and the last hop cannot be answered. One for each address.
 */
final class ReplyLoopGuard {
    /** Enough for a challenge and its response, twice over. */
    static final int MAX_HOPS = 5;

    /** Replies are never padded. An address that has sent more unpadded messages than this may be in a loop. */
    private static final int UNSUSPECTED_MESSAGES = 2;

    private int announcedId;
    private int announcedHops;
    private long unpaddedMessages;

    /** Tells whether a resend request with this fraction, for a message that we are not sending, is a hop count. */
    static boolean isHopCount(int numerator, int denominator) {
        return denominator == ChunkedPacket.MAX_CHUNKS && numerator <= MAX_HOPS;
    }

    void reset() {
        announcedHops = 0;
        unpaddedMessages = 0;
    }

    void onHopCount(int id, int hops) {
        announcedId = id;
        announcedHops = hops;
    }

    void onChunk(InboundMessage message) {
        if (announcedHops > 0 && announcedId == message.id()) {
            message.hops = announcedHops;
            announcedHops = 0;
        }
    }

    /** Works out whether our reply to a message must carry a hop count. */
    void onWhole(InboundMessage message) {
        message.mayLoop = message.hops > 0 || (!message.padded && ++unpaddedMessages > UNSUSPECTED_MESSAGES);
    }
}
