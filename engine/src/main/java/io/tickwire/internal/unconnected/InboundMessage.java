package io.tickwire.internal.unconnected;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockQueue;
import io.tickwire.internal.support.IntrusiveList;
import java.util.Arrays;
import java.util.BitSet;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** A message from a peer: its chunks in the order of their arrival, each in as many blocks as it needs. */
final class InboundMessage implements UnconnectedEvent {
    final IntrusiveList.Node<InboundMessage> byAge = new IntrusiveList.Node<>(this);
    final IntrusiveList.Node<InboundMessage> ofPeer = new IntrusiveList.Node<>(this);

    /** The chunks still to come, by their number. */
    final BitSet missing = new BitSet(ChunkedPacket.MAX_CHUNKS + 1);

    private final BlockQueue blocks = new BlockQueue();
    private @Nullable AddressState peer;
    long key;
    long deadlineNs;
    int chunkCount;
    int length;

    /** A hash of the chunks so far, whatever their order. */
    long digest;

    /**
     * Whether its id is still held for a finished message, whose digest is the next field. It may be a duplicate or a
     * new message, and only its own complete digest tells which.
     */
    boolean reusesId;

    long earlierDigest;

    /** Whether the credit for its confirmation has been set aside. */
    boolean confirmationPaid;

    /** Whether any of its datagrams was padded, as no reply is. */
    boolean padded;

    /** How many replies in a row led to it. {@link ReplyLoopGuard} sets this and the next. */
    int hops;

    boolean mayLoop;

    void begin(AddressState peer, long key, int chunkCount, long deadlineNs) {
        this.peer = peer;
        this.key = key;
        this.chunkCount = chunkCount;
        this.deadlineNs = deadlineNs;
        length = 0;
        digest = 0;
        padded = false;
        hops = 0;
        missing.clear();
        missing.set(1, chunkCount + 1);
    }

    AddressState peer() {
        return requireNonNull(peer);
    }

    int id() {
        return (int) key & (ChunkedPacket.ID_COUNT - 1);
    }

    /** Keeps a chunk in a chain of blocks that is just long enough. An empty chunk takes a block, so that it counts. */
    void add(int number, DirectBuffer buffer, int offset, int bytes, Block chain) {
        int position = 0;
        for (Block block = chain; block != null; block = block.next) {
            block.sequence = number;
            block.length = Math.min(block.bytes.capacity(), bytes - position);
            block.bytes.putBytes(0, buffer, offset + position, block.length);
            peer().inboundBlocks++;
            position += block.length;
        }
        assert position == bytes;
        blocks.addChain(chain);
        length += bytes;
        digest += hash(number, buffer, offset, bytes);
        missing.clear(number);
    }

    private static long hash(int number, DirectBuffer buffer, int offset, int bytes) {
        long hash = TableKeys.mix((long) number << Integer.SIZE | bytes);
        int position = 0;
        for (; position + Long.BYTES <= bytes; position += Long.BYTES) {
            hash = TableKeys.mix(hash ^ buffer.getLong(offset + position));
        }
        for (; position < bytes; position++) {
            hash = TableKeys.mix(hash ^ buffer.getByte(offset + position));
        }
        return hash;
    }

    /** Copies the bytes in their right order. {@code offsets} is scratch space with a slot per chunk number, plus 1. */
    void copyTo(MutableDirectBuffer target, int[] offsets) {
        Arrays.fill(offsets, 0, chunkCount + 2, 0);
        for (Block block = blocks.first(); block != null; block = block.next) {
            offsets[(int) block.sequence + 1] += block.length;
        }
        for (int number = 1; number <= chunkCount; number++) {
            offsets[number] += offsets[number - 1];
        }
        for (Block block = blocks.first(); block != null; block = block.next) {
            target.putBytes(offsets[(int) block.sequence], block.bytes, 0, block.length);
            offsets[(int) block.sequence] += block.length;
        }
    }

    void releaseBlocks() {
        while (!blocks.isEmpty()) {
            blocks.remove().release();
            peer().inboundBlocks--;
        }
    }
}
