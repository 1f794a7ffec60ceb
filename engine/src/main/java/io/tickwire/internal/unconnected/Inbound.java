package io.tickwire.internal.unconnected;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockQueue;
import io.tickwire.internal.memory.MemoryAccount;
import java.util.Arrays;
import java.util.BitSet;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** A message from a peer: its chunks in the order of their arrival, each in as many blocks as it needs. */
final class Inbound implements Event {
    final Line.Place<Inbound> byAge = new Line.Place<>(this);
    final Line.Place<Inbound> ofPeer = new Line.Place<>(this);

    /** The chunks still to come, by their number. */
    final BitSet missing = new BitSet(ChunkedPacket.MAX_CHUNKS + 1);

    private final BlockQueue blocks = new BlockQueue();
    private @Nullable Peer peer;
    long key;
    long deadlineNs;
    int chunkCount;
    int length;

    void begin(Peer peer, long key, int chunkCount, long deadlineNs) {
        this.peer = peer;
        this.key = key;
        this.chunkCount = chunkCount;
        this.deadlineNs = deadlineNs;
        length = 0;
        missing.clear();
        missing.set(1, chunkCount + 1);
    }

    Peer peer() {
        return requireNonNull(peer);
    }

    /** Keeps a chunk, for which the account must have blocks. An empty one takes a block too, so that it counts. */
    void add(int number, DirectBuffer buffer, int offset, int bytes, MemoryAccount memory) {
        int position = 0;
        do {
            Block block = requireNonNull(memory.take());
            block.sequence = number;
            block.length = Math.min(block.bytes.capacity(), bytes - position);
            block.bytes.putBytes(0, buffer, offset + position, block.length);
            blocks.add(block);
            peer().inboundBlocks.incrementAndGet();
            position += block.length;
        } while (position < bytes);
        length += bytes;
        missing.clear(number);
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
            peer().inboundBlocks.decrementAndGet();
        }
    }
}
