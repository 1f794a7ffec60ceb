package io.tickwire.internal.unconnected;

import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockPool;
import io.tickwire.internal.send.Payloads;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Settings;
import io.tickwire.unconnected.Unconnected;
import io.tickwire.unconnected.UnconnectedMessage;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.agrona.DirectBuffer;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Takes messages from any thread, if there is memory and an id for them, and holds them for the agent. Other threads
 * cannot read the agent's table of addresses, so each address's share is counted under its hash. Two addresses that
 * collide share one limit.
 */
final class OutboundQueue {
    private static final int BUCKETS = 4096;
    private static final int ADDRESS_SHARE = 4;

    /** Padding to spare for confirmations, probes and resend requests, which spend the same credit as the reply. */
    private static final int SPARE_CREDIT_BYTES = 24 * ChunkedPacket.HEADER_BYTES;

    private final TableKeys keys;
    private final int chunkBytes;
    private final int maxIds;
    private final BlockPool pool;

    private final int addressBlocks;
    private final ObjectPool<OutboundMessage> spares;
    private final MpscAtomicArrayQueue<OutboundMessage> admitted;
    private final AtomicIntegerArray blocksByAddress = new AtomicIntegerArray(BUCKETS);
    private final AtomicIntegerArray idsByAddress = new AtomicIntegerArray(BUCKETS);
    private final AtomicInteger ids = new AtomicInteger();
    private final LoadShedder replyShedder;
    private final int capacity;

    OutboundQueue(Settings settings, TableKeys keys, long seed) {
        this.keys = keys;
        chunkBytes = settings.get(Unconnected.CHUNK_BYTES);
        maxIds = settings.get(Unconnected.MAX_IDS);
        replyShedder = new LoadShedder(
                maxIds - maxIds / ADDRESS_SHARE, settings.nanos(Unconnected.TIMEOUT) + HeldIds.AT_SENDER_NS, seed);
        pool = new BlockPool(chunkBytes, settings.get(Unconnected.MEMORY_BYTES));

        capacity = pool.freeBlocks();
        addressBlocks = capacity / ADDRESS_SHARE;
        spares = new ObjectPool<>(capacity, OutboundMessage::new);
        admitted = new MpscAtomicArrayQueue<>(capacity);
    }

    /** Returns the most messages that can exist at once. */
    int capacity() {
        return capacity;
    }

    int maxMessageBytes() {
        return ChunkedPacket.MAX_CHUNKS * chunkBytes;
    }

    /** Admits a message that the application starts, and tells whether there was room. */
    boolean request(InetSocketAddress to, Object source, int offset, int length, int replyBytes, long tag) {
        check(source, offset, length);
        Require.between("replyBytes", replyBytes, 0, maxMessageBytes());
        // A separate datagram of padding could be lost, and the reply would then lack credit. So only datagrams with
        // chunks are padded, and empty chunks are added if there are too few.
        int replyCost = AmplificationLimit.cost(replyBytes, chunkBytes);
        int wireBytes =
                replyBytes == 0 ? 0 : (replyCost + replyCost / 8 + SPARE_CREDIT_BYTES) / AmplificationLimit.FACTOR;
        int chunkCount = Math.max(
                AmplificationLimit.chunkCount(length, chunkBytes),
                AmplificationLimit.chunkCount(wireBytes, chunkBytes + ChunkedPacket.HEADER_BYTES));
        OutboundMessage message = spares.take();
        message.route.remote.set(to);
        message.peerKey = keys.of(message.route.remote, UnconnectedService.MAIN_SOCKET);
        message.isReply = false;
        message.hops = 0;
        message.replyBytes = replyBytes;
        message.paddedBytes = (wireBytes + chunkCount - 1) / chunkCount;
        return admit(message, chunkCount, source, offset, length, tag);
    }

    /** Admits a reply, and pays for its first transmission from the peer's credit. */
    UnconnectedMessage.ReplyResult reply(
            InboundMessage query, Object source, int offset, int length, long tag, long nowNs) {
        AddressState peer = query.peer();
        check(source, offset, length);
        int cost = AmplificationLimit.cost(length, chunkBytes);
        if (query.hops >= ReplyLoopGuard.MAX_HOPS || !peer.credit.trySpend(cost, 0)) {
            return UnconnectedMessage.ReplyResult.OVER_CREDIT;
        }
        // Anyone can cause replies, so a quarter of the memory and ids is kept for the application's own messages.
        if (pool.freeBlocks() > addressBlocks && replyShedder.admits(nowNs)) {
            OutboundMessage message = spares.take();
            message.route.remote.set(peer.address);
            message.peerKey = peer.key;
            message.isReply = true;
            message.hops = query.mayLoop ? query.hops + 1 : 0;
            message.replyBytes = 0;
            message.paddedBytes = 0;
            if (admit(message, AmplificationLimit.chunkCount(length, chunkBytes), source, offset, length, tag)) {
                replyShedder.take(nowNs);
                return UnconnectedMessage.ReplyResult.QUEUED;
            }
        }
        peer.credit.refund(cost);
        return UnconnectedMessage.ReplyResult.BACK_PRESSURED;
    }

    /** Returns the next admitted message. One thread at a time may call. */
    @Nullable
    OutboundMessage poll() {
        return admitted.relaxedPoll();
    }

    boolean isEmpty() {
        return admitted.isEmpty();
    }

    /** Frees a finished message, but not its id. */
    void release(OutboundMessage message) {
        blocksByAddress.addAndGet(TableKeys.bucket(message.peerKey, BUCKETS), -message.chunkCount);
        Block.releaseChain(message.chunks.removeAll());
        spares.give(message);
    }

    void releaseId(long key) {
        idsByAddress.decrementAndGet(TableKeys.bucket(key, BUCKETS));
        ids.decrementAndGet();
    }

    private void check(Object source, int offset, int length) {
        if (length > maxMessageBytes()) {
            throw new IllegalArgumentException("an unconnected message of " + length + " bytes is above the limit of "
                    + maxMessageBytes() + "; connect and use transfers (io.tickwire.transfer) for more");
        }
        int capacityBytes = source instanceof byte[] bytes ? bytes.length : ((DirectBuffer) source).capacity();
        Objects.checkFromIndexSize(offset, length, capacityBytes);
    }

    private boolean admit(OutboundMessage message, int chunkCount, Object source, int offset, int length, long tag) {
        message.chunkCount = chunkCount;
        message.tag = tag;
        int bucket = TableKeys.bucket(message.peerKey, BUCKETS);
        boolean fits = blocksByAddress.addAndGet(bucket, chunkCount) <= addressBlocks;
        fits &= idsByAddress.incrementAndGet(bucket) <= ChunkedPacket.ID_COUNT;
        fits &= ids.incrementAndGet() <= maxIds;
        Block chain = fits ? Payloads.takeChain(pool, chunkCount) : null;
        if (chain == null) {
            releaseId(message.peerKey);
            release(message);
            return false;
        }
        message.chunks.addChain(chain);
        int position = 0;
        for (Block chunk = chain; chunk != null; chunk = chunk.next) {
            chunk.length = Math.min(chunkBytes, length - position);
            if (chunk.length > 0) {
                Payloads.copy(source, offset + position, chunk.length, chunk.bytes, 0);
            }
            position += chunk.length;
        }
        admitted.add(message);
        return true;
    }

    void close() {
        pool.close(false);
    }
}
