package io.tickwire.internal.exchange;

import io.tickwire.codec.session.PackedMessages;

/**
 * How a connection's messages become blocks.
 *
 * @param blockBytes the most payload in a block
 * @param packed whether small messages share a block
 * @param maxMessageBytes the largest message that both ends take
 */
public record Framing(int blockBytes, boolean packed, int maxMessageBytes) {
    public int maxUnfragmentedBytes() {
        return Math.min(maxMessageBytes, packed ? blockBytes - PackedMessages.MAX_PREFIX_BYTES : blockBytes);
    }

    public int blocksFor(int messageBytes) {
        return Math.max(1, (messageBytes + blockBytes - 1) / blockBytes);
    }
}
