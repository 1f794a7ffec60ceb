package io.tickwire.internal.nativewire.repair;

import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.RepeatFrame;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.nativewire.datagram.BlockFrames;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.Rhythm;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.LongRing;
import io.tickwire.internal.support.Time;
import org.jspecify.annotations.Nullable;

/**
 * Sends small blocks again with the game's next ticks, so that a loss costs a tick instead of a round trip. The number
 * of copies is decided as they leave, so news of a loss also helps the blocks that are already on their way.
 */
public final class Repeats implements FrameSource {
    /** The least wait before a copy gets a datagram of its own. */
    private static final long MIN_WAIT_NS = 20 * Time.MILLISECOND_NS;

    /** Bounds the work for one datagram. */
    private static final int MAX_BLOCKS = 64;

    private final SendWindow window;
    private final Rhythm ticks;
    private final LiveStats stats;
    private final RepairPolicy policy;
    private final ParityWriter parity;
    private final boolean repeatFrameAgreed;

    /** The sequences of the blocks to protect, ascending. */
    private final LongRing queue = new LongRing(0);

    /** What one copy would take of the blocks in the datagram in hand. */
    private int freshBytes;

    private long aloneDueNs = Time.NEVER;

    public Repeats(
            SendWindow window,
            Rhythm ticks,
            LiveStats stats,
            RepairPolicy policy,
            ParityWriter parity,
            boolean repeatFrameAgreed) {
        this.window = window;
        this.ticks = ticks;
        this.stats = stats;
        this.policy = policy;
        this.parity = parity;
        this.repeatFrameAgreed = repeatFrameAgreed;
    }

    /** Protects a block that was just sent for the first time. */
    public void protect(Block block) {
        if (queue.size() == MAX_BLOCKS) {
            queue.removeFirst();
        }
        queue.add(block.sequence);
        freshBytes += RepeatFrame.HEADER_BYTES + block.length;
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {
        if (out.hasGameData) {
            ticks.onData(nowNs);
        }
        if (!out.dataAllowed || !(out.hasGameData || nowNs >= aloneDueNs)) {
            return;
        }
        aloneDueNs = Time.NEVER;
        Block oldest = oldest(nowNs);
        if (oldest != null && !out.path().isFull(nowNs)) {
            writeCopies(out, oldest, nowNs);
        }
        freshBytes = 0;
    }

    private void writeCopies(DatagramBuilder out, Block oldest, long nowNs) {
        NetworkPath path = out.path();
        boolean riding = out.hasGameData;
        boolean lossy = RepairPolicy.isLossy(path);
        boolean outlastRuns = riding && path.ownLoss.comesInRuns();
        boolean sendAll = riding && RepairPolicy.isFading(path, nowNs - oldest.bornNs);
        int copies = RepairPolicy.repeatCount(path, ticks.gapNs());
        boolean coded = !outlastRuns
                && parity.replaceCopies(out, Math.min(copies, queue.size() - 1), freshBytes, ticks.gapNs(), nowNs);
        long waitNs = waitNs(path);

        for (long i = queue.first(), end = i + queue.size(); i < end; i++) {
            Block block = live(i, nowNs);
            if (block == null) {
                continue;
            }
            boolean covered =
                    coded && (block.parityCount > 0 || (block.sendCount == 1 && block.counter == out.counter()));
            block.parityCount += covered ? 1 : 0;
            // If the stream ends, copies make up what parity has yet to give.
            int sends = copies + 1 - Math.max(0, block.parityCount - 1);
            boolean owed = !covered && block.sendCount < sends;
            // A copy in every other tick outlasts a run of losses for half the bytes, and is at most a tick later.
            boolean wanted = owed || sendAll || (outlastRuns && block.lastSentNs < ticks.previousNs());
            // Copies within one tick would share the same moment of bad luck.
            if (wanted && nowNs - block.lastSentNs >= Rhythm.MIN_GAP_NS && !writeCopy(out, block, nowNs)) {
                continue;
            }
            if (lossy && block.sendCount < sends) {
                aloneDueNs = Math.min(aloneDueNs, (covered ? nowNs : block.lastSentNs) + waitNs);
            }
        }
    }

    /** Writes a copy if there is room, and returns false if the budget is spent. */
    private boolean writeCopy(DatagramBuilder out, Block block, long nowNs) {
        int distance = repeatFrameAgreed ? BlockFrames.repeatDistance(out, block) : 0;
        int frameBytes = (distance > 0 ? RepeatFrame.HEADER_BYTES : DataFrame.BLOCK_HEADER_BYTES) + block.length;
        if (!out.makeRoom(frameBytes)) {
            return true;
        }
        if (!policy.pay(frameBytes, out.path(), nowNs)) {
            return false;
        }
        stats.count(Count.BLOCKS_REPEATED);
        out.hasGameData = true;
        if (distance > 0) {
            BlockFrames.writeRepeat(out, block, distance, window, nowNs);
        } else {
            BlockFrames.writeReliable(out, block, window, nowNs);
        }
        return true;
    }

    /** Returns how long a copy waits for the next tick. */
    private long waitNs(NetworkPath path) {
        boolean ticking = ticks.gapNs() <= Math.max(Rhythm.MAX_GAP_NS, path.rtt.smoothedNs());
        return Math.max(MIN_WAIT_NS, ticking ? ticks.patienceNs() : 0);
    }

    @Override
    public void onAcknowledged(long sequence) {
        window.acknowledge(sequence);
    }

    @Override
    public void onLost(long sequence, long counter) {
        window.onCopyLost(sequence, counter);
    }

    /** Returns when a copy wants a datagram of its own. On a clean link none does. */
    public long aloneDueNs() {
        return aloneDueNs;
    }

    private @Nullable Block oldest(long nowNs) {
        while (queue.size() > 0) {
            Block block = live(queue.first(), nowNs);
            if (block != null) {
                return block;
            }
            queue.removeFirst();
        }
        return null;
    }

    /** Returns the block at a place in the queue, unless a copy of it would be of no use. */
    private @Nullable Block live(long index, long nowNs) {
        Block block = window.unacknowledged(queue.get(index));
        return block != null && block.deadlineNs > nowNs && !window.isPaused(block) ? block : null;
    }
}
