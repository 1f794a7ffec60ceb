package io.tickwire.internal.nativewire;

import io.tickwire.Channel;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.LossMeter;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.support.TokenBucket;

/**
 * Chooses what is sent ahead of a loss, and how much of it, from the measured loss and under one budget. Small blocks
 * are repeated, since any one copy is enough. Larger ones get parity, which costs a fraction of a copy. All else waits
 * for a resend.
 */
final class RepairPolicy {
    enum Repair {
        NONE,
        REPEAT,
        PARITY
    }

    private static final int MAX_REPEATED_BYTES = 400;
    /** A longer message is bulk, whatever its channel. */
    private static final int MAX_COVERED_BLOCKS = 16;
    /**
     * Copies stop at the ACK, so the last of these go only in a burst. They outlast all but 1 in 100 bursts of three.
     */
    private static final int MAX_REPEATS = 12;
    /** The chance of losing every copy that is aimed for. Each such miss delays a round trip's worth of messages. */
    private static final double TARGET_MISS_RATE = 7e-5;
    /** A tick's parity covers its expected losses and this many deviations, so that two ticks' fail 1 time in 100. */
    private static final double PARITY_DEVIATIONS = 2.2;

    private static final double MIN_LOSS_RATE = 0.002;
    /** How far loss after a loss must exceed the plain rate to count as bursts rather than as noise. */
    private static final double BURST_MARGIN = 0.2;
    /** Where a loss follows a loss this often, the bursts outlast any repair. */
    private static final double HOPELESS_RATE = 0.8;
    /** On a shorter path a NAK repairs about as fast. */
    private static final long MIN_RTT_NS = 8 * Time.MILLISECOND_NS;

    private static final double BUDGET_BURST_SECONDS = 0.25;

    private final boolean parityAgreed;
    private final int bytesPerSecond;
    private final TokenBucket budget = new TokenBucket();

    RepairPolicy(boolean parityAgreed, int bytesPerSecond) {
        this.parityAgreed = parityAgreed;
        this.bytesPerSecond = bytesPerSecond;
    }

    /** Chooses for a block that is being sent or resent. */
    Repair choose(Block block, Channel channel, NetworkPath path, long nowNs) {
        if (path.ownLoss.rate() < MIN_LOSS_RATE
                || path.ownLoss.rateAfterLoss() > HOPELESS_RATE
                || bytesPerSecond == 0
                || path.isFull(nowNs)
                || !channel.repeats()
                || channel.priority() == 0) {
            return Repair.NONE;
        }
        boolean reliable = channel.mode().isReliable();
        long rttNs = path.rtt.smoothedNs();
        if (reliable ? rttNs < MIN_RTT_NS : block.isPacked()) {
            return Repair.NONE;
        }
        if (block.isPacked() && block.length <= MAX_REPEATED_BYTES) {
            return Repair.REPEAT;
        }
        // Data that has queued for long is a backlog, which parity would only lengthen.
        boolean fresh = block.sendCount == 0 && nowNs - block.bornNs < Math.max(MIN_RTT_NS, rttNs / 2);
        return parityAgreed && fresh && block.tail.messageBlocks <= MAX_COVERED_BLOCKS ? Repair.PARITY : Repair.NONE;
    }

    /** Returns the repeats for one block. */
    double repeatCount(NetworkPath path, long nowNs) {
        LossMeter loss = path.ownLoss;
        double copyLossRate = Math.min(isBursty(loss) ? loss.rateAfterLoss() : loss.rate(), HOPELESS_RATE);
        double wanted = Math.log(TARGET_MISS_RATE / loss.rate()) / Math.log(copyLossRate);
        return Math.min(wanted, MAX_REPEATS);
    }

    /** Returns the parity frames for the datagrams of one tick. */
    double parityCount(int datagrams, boolean unreliable, NetworkPath path, long nowNs) {
        LossMeter loss = path.ownLoss;
        double losses = datagrams * loss.rate();
        double clumping = isBursty(loss) ? 1 / (1 - Math.min(loss.rateAfterLoss(), HOPELESS_RATE)) : 1;
        double wanted = losses / (1 - loss.rate()) + PARITY_DEVIATIONS * Math.sqrt(losses * clumping);
        // The next tick's parity comes too late for a message that the next tick replaces.
        wanted = unreliable && wanted > 0.5 ? Math.max(1, wanted) : wanted;
        return Math.min(wanted, datagrams + 1);
    }

    private static boolean isBursty(LossMeter loss) {
        return loss.rateAfterLoss() > loss.rate() + BURST_MARGIN;
    }

    /** Pays for up to {@code count} frames of a length, and returns how many the budget allows. */
    int pay(int count, int frameBytes, long nowNs) {
        budget.refill(nowNs, bytesPerSecond, Math.max(frameBytes, bytesPerSecond * BUDGET_BURST_SECONDS));
        int paid = Math.min(count, (int) (budget.tokens() / frameBytes));
        budget.take(paid * frameBytes);
        return paid;
    }
}
