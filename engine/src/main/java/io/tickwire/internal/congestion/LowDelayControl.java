package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/**
 * The native wire's congestion control. After one small flight it jumps to the probe pairs' capacity. From there the
 * window creeps up until a few milliseconds of queue stand, and is then cut just enough to empty it. Emptying it lets
 * every flow see the true base RTT, and a creep that is slower than proportional evens out their shares.
 */
public final class LowDelayControl implements CongestionControl {
    /** The longest that an ACK waits for a ride. */
    public static final long ACK_PERIOD_NS = 25 * Time.MILLISECOND_NS;

    /** How many ACKs a sender asks for while it uses up one window. */
    public static final int ACKS_PER_WINDOW = 16;

    private static final int ACK_INTERVAL = 64;
    private static final int FIRST_FLIGHT_DATAGRAMS = 16;
    private static final int MAX_JUMP_DATAGRAMS = 1024;
    private static final int MIN_FLIGHT_DATAGRAMS = 3;
    private static final double MAX_WINDOW_BYTES = 1 << 26;
    private static final double MIN_BYTES_PER_SECOND = 8_000;

    private static final long TARGET_QUEUE_NS = 7 * Time.MILLISECOND_NS;
    private static final long MAX_BLUR_NS = 30 * Time.MILLISECOND_NS;
    private static final long MAX_PAIR_NS = 100 * Time.MILLISECOND_NS;

    /** Loss behind a queue this long is its overflow. */
    private static final long FULL_QUEUE_NS = 40 * Time.MILLISECOND_NS;

    private static final long MIN_ROUND_NS = 5 * Time.MILLISECOND_NS;

    /** Below this, scheduling noise outweighs the path, so windows are sized as if the path took this long. */
    private static final long MIN_BASE_NS = 4 * Time.MILLISECOND_NS;

    /** A cut goes this far below the window that just fills the path. */
    private static final double DRAIN = 0.95;

    private static final double DRAIN_PACE = 0.6;

    private static final double CREEP = 0.02;
    private static final double MAX_GROWTH = 0.25;

    /** After this many rounds with no queue there is room to spare, and the creep doubles each round. */
    private static final int CALM_ROUNDS = 4;

    /** A queue that outlasts this many cuts is somebody else's. */
    private static final int MAX_FUTILE_CUTS = 3;

    /** Otherwise the pace is one window per base RTT. Any faster sends in trains, which overrun a shallow queue. */
    private static final double START_PACE_GAIN = 2;

    private final int datagramBytes;
    private final QueueMeter queue;
    private final LossJudge loss = new LossJudge();
    private final BandwidthEstimate bandwidth = new BandwidthEstimate();
    private final Contest contest = new Contest();

    private double windowBytes;
    private boolean starting = true;
    private double deliveredBytesPerSecond;
    private long cutNs;
    private int futileCuts;
    private int calmRounds;

    // A round ends when something sent during it is acknowledged.
    private long roundStartNs;
    private long roundBytes;
    private long roundMinRttNs = Time.NEVER;
    private boolean roundComplete;
    private boolean roundBlocked;
    private boolean limited;

    public LowDelayControl(int datagramBytes, long rttNs, long nowNs) {
        this.datagramBytes = datagramBytes;
        queue = new QueueMeter(rttNs);
        windowBytes = FIRST_FLIGHT_DATAGRAMS * datagramBytes;
        roundStartNs = nowNs;
    }

    @Override
    public void onAcknowledged(int bytes, long sentNs, long nowNs) {
        roundBytes += bytes;
        roundComplete |= sentNs >= roundStartNs;
        bandwidth.onAcknowledged(bytes);
        loss.onFate(false, sentNs);
        if (starting && (roundBlocked || limited)) {
            resize(windowBytes + bytes);
        }
    }

    @Override
    public void onLost(int bytes, long sentNs, long nowNs) {
        roundBytes += bytes;
        loss.onFate(true, sentNs);
    }

    @Override
    public void onRtt(long rttNs, long sentNs, long nowNs) {
        queue.onRtt(rttNs, limited || roundBlocked, nowNs);
        roundMinRttNs = Math.min(roundMinRttNs, rttNs);
        if (sentNs > cutNs && !queue.checkAbove(targetQueueNs(), nowNs)) {
            futileCuts = 0;
            endContest();
        }
    }

    @Override
    public void onReport(long arrivalBytesPerSecond, long capacityBytesPerSecond, long nowNs) {
        bandwidth.onReport(arrivalBytesPerSecond, capacityBytesPerSecond);
        double pathBytes = bytesIn(baseNs(), (double) bandwidth.pairBytesPerSecond());
        if (starting && (roundBlocked || limited) && pathBytes > 0) {
            double jumpBytes = Math.min(pathBytes, (double) MAX_JUMP_DATAGRAMS * datagramBytes);
            resize(Math.max(windowBytes, jumpBytes));
            starting = jumpBytes < pathBytes;
        }
    }

    @Override
    public void onLimited() {
        roundBlocked = true;
    }

    @Override
    public void onAckDone(long nowNs) {
        if ((limited || roundBlocked) && !contest.isOn() && queue.standingNs() > 0) {
            yieldToQueue(nowNs);
        }
        if (roundComplete && nowNs - roundStartNs >= MIN_ROUND_NS) {
            endRound(nowNs);
        }
    }

    private void yieldToQueue(long nowNs) {
        bandwidth.onSaturated(nowNs);
        if (futileCuts++ >= MAX_FUTILE_CUTS && bandwidth.capacityBytesPerSecond() > 0) {
            contest.begin(bandwidth.capacityBytesPerSecond());
            return;
        }
        double factor = DRAIN * (baseNs() + blurNs()) / (baseNs() + queue.standingNs());
        if (windowBytes < MIN_FLIGHT_DATAGRAMS * datagramBytes) {
            // So small a window only sets the pace. The queue then takes several rounds to go, and cuts must not add
            // up.
            factor = Math.max(factor, Math.min(DRAIN, DRAIN_PACE * deliveredBytesPerSecond / rateBytesPerSecond()));
        }
        cut(factor, nowNs);
        loss.onOtherCut(nowNs);
    }

    private void cut(double factor, long nowNs) {
        resize(windowBytes * factor);
        starting = false;
        calmRounds = 0;
        cutNs = nowNs;
        queue.restartRun();
    }

    private void endRound(long nowNs) {
        long roundNs = nowNs - roundStartNs;
        // A burst that only had to wait for the pacer does not show that the window is in use.
        double usedShare = roundBytes / bytesIn(roundNs, rateBytesPerSecond());
        limited = roundBlocked && usedShare > 0.25;
        deliveredBytesPerSecond += (usedShare * rateBytesPerSecond() - deliveredBytesPerSecond) / 2;
        bandwidth.onRound(limited, nowNs);
        double lossFactor = loss.judge(limited, nowNs);
        if (contest.isOn()) {
            contest.onRound(bandwidth.pairBytesPerSecond(), lossFactor < 1 || (limited && usedShare < 0.6));
            bandwidth.onSaturated(nowNs);
            if (roundMinRttNs != Time.NEVER && contest.isLevel(roundMinRttNs, nowNs)) {
                queue.rebase(roundMinRttNs);
                endContest();
            }
        } else if (lossFactor < 1) {
            cut(lossFactor, nowNs);
        } else if (lossFactor > 1) {
            resize(windowBytes * lossFactor);
        } else if (!starting && cutNs < roundStartNs && !loss.isSuspicious()) {
            grow(nowNs);
        }
        if (loss.isCongested(nowNs)) {
            bandwidth.onSaturated(nowNs);
        }
        roundStartNs = nowNs;
        roundBytes = 0;
        roundMinRttNs = Time.NEVER;
        roundComplete = false;
        roundBlocked = false;
    }

    private void grow(long nowNs) {
        boolean calm = roundMinRttNs - queue.baseNs() < TARGET_QUEUE_NS / 4 + blurNs();
        calmRounds = calm && limited ? calmRounds + 1 : 0;
        double linkBytes = Math.max(windowBytes, bytesIn(baseNs(), (double) bandwidth.capacityBytesPerSecond()));
        double step = Math.max(CREEP * Math.sqrt(windowBytes * linkBytes), datagramBytes / 4.0);
        if (loss.isCongested(nowNs)) {
            step = Math.min(step, CREEP * windowBytes); // No queue warns of a policer, so approach it slowly.
        } else if (calmRounds > CALM_ROUNDS) {
            step = Math.scalb(step, Math.min(calmRounds - CALM_ROUNDS, Byte.SIZE));
        }
        boolean belowFirstFlight = windowBytes < FIRST_FLIGHT_DATAGRAMS * datagramBytes;
        if (limited || (belowFirstFlight && (roundBlocked || (calm && !loss.isCongested(nowNs))))) {
            resize(windowBytes + Math.min(step, MAX_GROWTH * windowBytes));
        }
    }

    private void endContest() {
        if (contest.isOn()) {
            contest.end();
            resize(bytesIn(baseNs(), contest.bytesPerSecond()));
            futileCuts = 0;
        }
    }

    private void resize(double bytes) {
        windowBytes = Math.min(MAX_WINDOW_BYTES, Math.max(bytes, bytesIn(baseNs(), MIN_BYTES_PER_SECOND)));
    }

    private long targetQueueNs() {
        return TARGET_QUEUE_NS + blurNs();
    }

    /**
     * Returns the delay that is not a queue, though it looks like one. When ACKs come in steps, because the link is
     * slow or either end polls once a frame, a round trip can be one step longer with no queue at all. And the base may
     * be that of a small datagram, while a probe pair takes two full ones to cross a slow link.
     */
    private long blurNs() {
        long capacity = bandwidth.pairBytesPerSecond();
        long pairNs = capacity > 0 ? Math.min(MAX_PAIR_NS, 2L * datagramBytes * Time.SECOND_NS / capacity) : 0;
        long stepNs = Math.min(MAX_BLUR_NS, queue.ackStepNs() - baseNs() / ACKS_PER_WINDOW);
        return Math.max(0, Math.max(stepNs, pairNs - TARGET_QUEUE_NS / 2));
    }

    private long baseNs() {
        return Math.max(queue.baseNs(), MIN_BASE_NS);
    }

    private double rateBytesPerSecond() {
        return contest.isOn()
                ? Math.max(contest.bytesPerSecond(), MIN_BYTES_PER_SECOND)
                : windowBytes * Time.SECOND_NS / baseNs();
    }

    private static double bytesIn(long durationNs, double bytesPerSecond) {
        return bytesPerSecond * durationNs / Time.SECOND_NS;
    }

    @Override
    public long windowBytes() {
        double bytes = contest.isOn() ? 2 * bytesIn(queue.latestNs(), rateBytesPerSecond()) : windowBytes;
        return Math.max((long) bytes, (long) MIN_FLIGHT_DATAGRAMS * datagramBytes);
    }

    @Override
    public long paceBytesPerSecond() {
        return (long) ((starting ? START_PACE_GAIN : 1) * rateBytesPerSecond());
    }

    @Override
    public long ackPeriodNs() {
        return ACK_PERIOD_NS;
    }

    @Override
    public int ackInterval() {
        return ACK_INTERVAL;
    }

    @Override
    public long estimateBytesPerSecond() {
        return bandwidth.publishedBytesPerSecond();
    }

    @Override
    public boolean isLossCongestion(long nowNs) {
        return loss.isCongested(nowNs) || queue.standingNs() > FULL_QUEUE_NS;
    }
}
