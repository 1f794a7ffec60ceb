package io.tickwire.internal.nativewire.repair;

import io.tickwire.Channel;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.LossMeter;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.support.TokenBucket;

/**
 * Chooses what is sent ahead of a loss, and how much of it, from the measured loss and under one budget. Small blocks
 * are repeated, since any one copy is enough, unless parity over a stream of them is cheaper. Larger ones get parity,
 * which costs a fraction of a copy. All else waits for a resend.
 */
public final class RepairPolicy {
    public enum Repair {
        NONE,
        REPEAT,
        PARITY
    }

    private static final int MAX_REPEATED_BYTES = 400;
    /** A longer message is bulk, whatever its channel. */
    private static final int MAX_COVERED_BLOCKS = 16;

    private static final int MAX_REPEATS = 12;
    /** The share of messages that may wait for a resend, because they or one before them lost every copy. */
    private static final double TARGET_LATE_SHARE = 2e-4;
    /** How many messages a run of losses that beats the parity makes late, with the orders in which it can come. */
    private static final double LATE_PER_BAD_RUN = 10;
    /** From here on two losses in a row are common, and one tick should make up for both. */
    private static final double TWO_FRAMES_LOSS_RATE = 0.055;
    /** A longer silence is an outage, and copies would only pile up in it. */
    private static final long MAX_FADE_NS = 400 * Time.MILLISECOND_NS;
    /** A tick's parity covers its expected losses and this many deviations, so that two ticks' fail 1 time in 100. */
    private static final double PARITY_DEVIATIONS = 2.2;

    private static final double MIN_LOSS_RATE = 0.002;
    /** How far loss after a loss must exceed the plain rate to count as bursts rather than as noise. */
    private static final double BURST_MARGIN = 0.2;
    /** Where a loss follows a loss this often, the bursts outlast any parity. */
    private static final double HOPELESS_RATE = 0.8;
    /** On a shorter path a NAK repairs about as fast. */
    private static final long MIN_RTT_NS = 8 * Time.MILLISECOND_NS;

    private static final double BUDGET_BURST_SECONDS = 0.25;

    private final boolean parityAgreed;
    private final int bytesPerSecond;
    private final TokenBucket budget = new TokenBucket();

    public RepairPolicy(boolean parityAgreed, int bytesPerSecond) {
        this.parityAgreed = parityAgreed;
        this.bytesPerSecond = bytesPerSecond;
    }

    /** Chooses for a block that is being sent or resent. */
    public Repair choose(Block block, Channel channel, NetworkPath path, long nowNs) {
        if (bytesPerSecond == 0 || path.isFull(nowNs) || !channel.repeats() || channel.priority() == 0) {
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
        if (!isLossy(path) || path.ownLoss.rateAfterLoss() > HOPELESS_RATE) {
            return Repair.NONE;
        }
        // Data that has queued for long is a backlog, which parity would only lengthen.
        boolean fresh = block.sendCount == 0 && nowNs - block.bornNs < Math.max(MIN_RTT_NS, rttNs / 2);
        return parityAgreed && fresh && block.tail.messageBlocks <= MAX_COVERED_BLOCKS ? Repair.PARITY : Repair.NONE;
    }

    /** Tells whether a repeat is worth a datagram of its own. */
    static boolean isLossy(NetworkPath path) {
        return path.ownLoss.rate() >= MIN_LOSS_RATE;
    }

    /**
     * Tells whether the ACK for a block of this age is overdue, which shows a fade while it lasts. A link that loses
     * nothing has more likely stalled, and copies would lengthen its queue.
     */
    static boolean isFading(NetworkPath path, long ageNs) {
        long overdueNs = ageNs - path.answerTimeoutNs();
        return isLossy(path) && overdueNs > 0 && overdueNs < MAX_FADE_NS;
    }

    /** Returns in how many ticks in a row a block is repeated: in one even if nothing has been lost yet. */
    static int repeatCount(NetworkPath path, long tickGapNs) {
        double lossRate = path.ownLoss.fearedRate();
        // A block that loses every copy holds up those of a round trip.
        double heldUp = 1 + (double) path.rtt.smoothedNs() / tickGapNs;
        int count = 1;
        for (double late = heldUp * lossRate * lossRate; late > TARGET_LATE_SHARE && count < MAX_REPEATS; count++) {
            late *= lossRate;
        }
        // The next spell does its harm before any ACK can tell of it.
        return Math.max(count, path.ownLoss.hadSpell() ? 2 : 1);
    }

    /**
     * Returns the parity frames in each tick that can stand in for a stream's copies. With n of them it takes n + 2
     * close losses to make a message late, and the next ticks make up for that, so no round trip's worth is held up.
     */
    double streamParityCount(NetworkPath path, long tickGapNs) {
        double lossRate = Math.min(0.5, path.ownLoss.fearedRate());
        double losses = Math.log(TARGET_LATE_SHARE / LATE_PER_BAD_RUN) / Math.log(lossRate);
        // Jitter may bring the second of those ticks too late.
        double jitter = Math.min(0.5, 2.0 * path.rtt.deviationNs() / tickGapNs);
        double least = Math.max(1, Math.min(2, 2 * lossRate / TWO_FRAMES_LOSS_RATE));
        return parityAgreed ? Math.max(least, losses - 2 + jitter) : Double.POSITIVE_INFINITY;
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

    /** Pays for a frame, and tells whether the budget allows it. */
    boolean pay(int frameBytes, NetworkPath path, long nowNs) {
        budget.refill(nowNs, bytesPerSecond, Math.max(frameBytes, bytesPerSecond * BUDGET_BURST_SECONDS));
        boolean paid =
                budget.tokens() >= frameBytes && path.witness.uplink.takeRepair(frameBytes, !isLossy(path), nowNs);
        budget.take(paid ? frameBytes : 0);
        return paid;
    }
}
