package io.tickwire.internal.send;

import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.PackedMessages;
import io.tickwire.internal.memory.Block;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Copies from the three kinds of source that a send takes, without wrapping them: a wrapper would be garbage. */
public final class Payloads {
    private Payloads() {}

    /** Copies from a {@code DirectBuffer}, a {@code byte[]} or a {@code ByteBuffer}. */
    public static void copy(Object source, int offset, int length, UnsafeBuffer target, int index) {
        if (source instanceof byte[] bytes) {
            target.putBytes(index, bytes, offset, length);
        } else if (source instanceof ByteBuffer buffer) {
            target.putBytes(index, buffer, offset, length);
        } else {
            target.putBytes(index, (DirectBuffer) source, offset, length);
        }
    }

    /** Appends a whole message to a block that has room for it. */
    public static void pack(Object source, int offset, int length, long tag, Block block) {
        int position = block.isPacked() ? PackedMessages.writePrefix(block.bytes, block.length, length) : 0;
        copy(source, offset, length, block.bytes, position);
        block.length = position + length;
        block.admittedBytes += length + ChannelGate.MESSAGE_OVERHEAD_BYTES;
        block.addMessage(tag);
    }

    /** Takes a chain of empty blocks, or returns null if the pool cannot give them all. */
    public static @Nullable Block takeChain(Block.Owner account, int blockCount) {
        Block chain = null;
        Block tail = null;
        for (int i = 0; i < blockCount; i++) {
            Block block = account.take();
            if (block == null) {
                Block.releaseChain(chain);
                return null;
            }
            tail = tail == null ? block : tail;
            block.tail = tail;
            block.next = chain;
            chain = block;
        }
        return chain;
    }

    /** Spreads a message over a chain that is just long enough. */
    static void fragment(
            Object source, int offset, int length, Block chain, int blockBytes, int channel, long deadlineNs) {
        int position = 0;
        for (Block block = chain; block != null; block = block.next) {
            int flags = (block == chain ? DataFrame.FIRST : 0) | (block.next == null ? DataFrame.LAST : 0);
            block.prepareToSend(channel, flags, deadlineNs, block.tail);
            block.length = Math.min(blockBytes, length - position);
            block.admittedBytes = block.length;
            copy(source, offset + position, block.length, block.bytes, 0);
            position += block.length;
        }
        chain.admittedBytes += ChannelGate.MESSAGE_OVERHEAD_BYTES;
    }
}
