package io.tickwire.internal.send;

import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.PackedMessages;
import io.tickwire.internal.support.Require;

/**
 * How a connection's messages become blocks.
 *
 * @param blockBytes the most payload in a block
 * @param style what the wire can carry
 * @param maxMessageBytes the largest message that both ends take
 */
public record Framing(int blockBytes, Style style, int maxMessageBytes) {
    /** The datagram that any IPv6 path carries. */
    public static final int BASE_DATAGRAM_BYTES = 1200;

    /** How messages sit in blocks. */
    public enum Style {
        /** Small messages share a block. */
        PACKED,
        /** A block holds the bare bytes of one message, so none can be empty. */
        SINGLE,
        /** Like {@link #SINGLE}, but the receiver sees only bytes, so none may go missing. */
        STREAM
    }

    public boolean packed() {
        return style == Style.PACKED;
    }

    /** Returns the flags of a block that holds whole messages. */
    public int wholeFlags() {
        return DataFrame.WHOLE | (packed() ? DataFrame.PACKED : 0);
    }

    /** Refuses a message that the wire or this end's own limit rules out. */
    void check(int length, int ownMaxBytes, long timeToLiveNs) {
        Require.between("message length", length, packed() ? 0 : 1, ownMaxBytes);
        if (style == Style.STREAM && timeToLiveNs != 0) {
            throw new IllegalArgumentException("the bytes of a stream cannot have a time to live");
        }
    }

    public int maxUnfragmentedBytes() {
        return Math.min(maxMessageBytes, packed() ? blockBytes - PackedMessages.MAX_PREFIX_BYTES : blockBytes);
    }

    /** Returns the length to cut a message at. Parity is as long as the longest fragment, so they are made equal. */
    int fragmentBytes(int messageBytes) {
        int blocks = blocksFor(messageBytes);
        return packed() ? (messageBytes + blocks - 1) / blocks : blockBytes;
    }

    public int blocksFor(int messageBytes) {
        return Math.max(1, (messageBytes + blockBytes - 1) / blockBytes);
    }
}
