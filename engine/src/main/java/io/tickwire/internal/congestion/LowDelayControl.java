package io.tickwire.internal.congestion;

import io.tickwire.ConnectionStats;
import io.tickwire.internal.support.Time;

/**
 * One path's congestion control. It keeps one rate, which sets both the pace and a cap on the bytes in flight. The rate
 * climbs until a queue shows on the way to the peer, and is then set a little below what the path delivered.
 *
 * <pre>
 *          probe pairs, or loss          a queue          it outlasts the cuts
 * STARTUP ──────────────────────► CLIMB ─────────► DRAIN ──────────────────────► TRIAL
 *                                   ▲                │ it is gone                  │
 *                                   └────────────────┴─────────────────────────────┘
 * </pre>
 *
 * A game that overruns its path goes to TRIAL from any state. Loss is judged apart, once a round, by the
 * {@link LossClassifier}. Rates are in bytes a second.
 */
public final class LowDelayControl implements CongestionControl {
    private enum State {
        STARTUP,
        CLIMB,
        DRAIN,
        TRIAL
    }

    /** A loaded sender asks for an ACK this often. */
    public static final long ACK_REQUEST_PERIOD_NS = 8 * Time.MILLISECOND_NS;

    static final double MIN_BYTES_PER_SECOND = 2_000;

    /** The part of the delivered rate that a cut leaves. Below 1, so that the queue empties and the base is seen. */
    static final double CUT = 0.9;

    private static final double MS = Time.MILLISECOND_NS;
    private static final double SECOND = Time.SECOND_NS;

    /** Eight probe pairs, which is enough for a median. Beside a game it is a quarter, which a slow link can bear. */
    private static final int FIRST_FLIGHT_DATAGRAMS = 16;

    /** Bounds the harm of pairs that are wrong. */
    private static final int MAX_JUMP_DATAGRAMS = 1024;

    /** A shorter round would be judged on the hosts' scheduling and not on the path. */
    private static final double MIN_ROUND_NS = 25 * MS;

    /** The queue that is tolerated: half a tick at 60 Hz, or what a probe pair makes on a slow link. */
    private static final double TARGET_NS = 8 * MS;

    private static final double TARGET_DATAGRAMS = 1.5;

    /** Wi-Fi scans and mobile handovers are mostly over within this long, and the cap sits them out. */
    private static final double STALL_NS = 200 * MS;

    /** A queue that outlasts this much cutting is put on trial. */
    private static final double LASTING_NS = 500 * MS;

    /** A verdict on a queue stands this long. Beside another flow's, bulk data keeps this share of the link. */
    private static final long VERDICT_NS = 10 * Time.SECOND_NS;

    private static final double RIVAL_SHARE = 0.3;

    /** Near the last full rate, growth is this much a second. This far above it, the link has changed. */
    private static final double CLIMB_PER_SECOND = 0.3;

    private static final double SEARCH_ABOVE = 1.15;

    /** A mobile link that lately carried much more probably can again, so this share of that is regained fast. */
    private static final double BEST_SHARE = 0.6;

    private static final double BEST_MEMORY_NS = 20 * SECOND;

    private final int datagramBytes;
    private final UplinkWitness witness;
    private final Demand demand = new Demand();
    private final GameRate game = new GameRate();
    private final QueueTrial trial = new QueueTrial();
    private final DelayFilter delay = new DelayFilter();
    private final DeliveryRate delivery = new DeliveryRate();
    private final LossClassifier loss;

    private State state = State.STARTUP;
    private double rate;
    private double pairRate;

    /** What the path delivered when it was last full, and the most that it has lately delivered. */
    private double fullRate;

    private double bestRate;
    private long estimate = ConnectionStats.UNKNOWN;
    private double usualBytes;

    /** The round trip without the queue on the way to the peer, and how much sending one ACK usually covers. */
    private double emptyRttNs;

    private double ackGapNs;
    private long ackBytes;
    private long lastSentNs;

    // The queue in progress, and the last verdicts.
    private long clearSentNs;
    private long firstCutNs;
    private long cutNs;
    private double rateBeforeCuts;
    private double rateBeforeLoss;
    private boolean overrun;
    private long rivalUntilNs;
    private long stalePairsUntilNs;

    // A round ends when something sent during it is acknowledged.
    private long roundStartNs;
    private long roundBytes;

    public LowDelayControl(int datagramBytes, long rttNs, UplinkWitness witness, long nowNs) {
        this.datagramBytes = datagramBytes;
        this.witness = witness;
        loss = witness.loss;
        emptyRttNs = (double) rttNs;
        rate = FIRST_FLIGHT_DATAGRAMS * datagramBytes * SECOND / flightNs();
        roundStartNs = nowNs;
    }

    @Override
    public void onSent(int bytes, boolean isGame, long nowNs) {
        rate /= isGame && usualBytes == 0 ? 4 : 1;
        usualBytes += (bytes - usualBytes) / (bytes > usualBytes ? 2 : 16);
        witness.bulkSentNs = isGame ? witness.bulkSentNs : nowNs;
    }

    @Override
    public void onAcknowledged(int bytes, long sentNs, long nowNs) {
        roundBytes += bytes;
        ackBytes += bytes;
        delivery.onAcknowledged(bytes);
        trial.onAcknowledged(bytes);
        loss.onFate(false, sentNs);
        if (state == State.STARTUP && demand.isBacklogged()) {
            raiseRate(Math.min(rate + bytes * SECOND / flightNs(), 4 * delivery.bytesPerSecond()));
        }
    }

    /** A run of losses is one event: an overflowing queue scatters its drops, and a fading radio does not. */
    @Override
    public void onLost(int bytes, long sentNs, boolean inRun, long nowNs) {
        roundBytes += bytes;
        if (!inRun) {
            loss.onFate(true, sentNs);
        }
    }

    @Override
    public void onTiming(long sentNs, long arrivalNs, long rttNs, long nowNs) {
        double targetNs = targetNs();
        measure(sentNs, arrivalNs, rttNs, targetNs);
        if (game.isOverrunning(delay, sentNs, witness.bulkSentNs)
                && !game.isHeld(nowNs)
                && delivery.bytesPerSecond() > MIN_BYTES_PER_SECOND) {
            game.hold(nowNs);
            beginTrial(true, nowNs);
        }
        if (state == State.TRIAL) {
            continueTrial(sentNs, arrivalNs, nowNs);
        } else if (delay.queueNs() <= targetNs) {
            state = state == State.STARTUP ? state : State.CLIMB;
            clearSentNs = sentNs;
            rateBeforeCuts = sentNs > cutNs ? 0 : rateBeforeCuts;
        } else if (state == State.STARTUP ? demand.isBacklogged() && delivery.bytesPerSecond() > 0 : !isStall(sentNs)) {
            onQueue(sentNs, nowNs);
        }
    }

    private void measure(long sentNs, long arrivalNs, long rttNs, double targetNs) {
        delay.onSample(sentNs, arrivalNs - sentNs);
        if (delay.queueNs() > targetNs / 2 && witness.roundTrip.isNearLeast()) {
            delay.rebase(); // One way cannot queue while both together do not, so the peer's clock has moved.
        }
        delivery.onArrival(sentNs, arrivalNs, datagramBytes);
        emptyRttNs += (Math.max(0, rttNs - delay.latestQueueNs()) - emptyRttNs) / 16;
        // A client with slow frames answers once in each.
        if (demand.isLimited() && delay.latestQueueNs() <= targetNs) {
            double gapNs = Math.min(Math.min(STALL_NS, ackBytes * SECOND / rate), (double) (sentNs - lastSentNs));
            ackGapNs += (gapNs - ackGapNs) * gapNs / (2 * STALL_NS);
        }
        ackBytes = 0;
        lastSentNs = sentNs;
    }

    private boolean isStall(long sentNs) {
        return state == State.CLIMB && sentNs - Math.min(delay.leapSentNs(), clearSentNs) <= STALL_NS;
    }

    private void onQueue(long sentNs, long nowNs) {
        boolean starting = state == State.STARTUP;
        state = State.DRAIN;
        if (sentNs <= cutNs || !(starting || demand.isLimited())) {
            return;
        }
        // On a slow link the first flight is too short to measure delivery by.
        double carried = Math.max(carriedRate(), starting ? Math.min(rate, pairRate) : 0);
        if (rateBeforeCuts == 0) {
            rateBeforeCuts = starting ? carried : Math.min(rate, Math.max(carried, fullRate));
            fullRate = carried;
            firstCutNs = nowNs;
        }
        // An outage delivers nothing, so no one cut takes more than half, unless the rate was only the first guess.
        setRate(Math.max(Math.max(CUT * carried, starting ? 0 : rate / 2), Math.min(rate, rivalFloor(nowNs))));
        cutNs = nowNs;
        loss.restart(nowNs);
        if (game.isWaiting(nowNs)) {
            game.hold(nowNs);
        }
        if (sentNs - firstCutNs > LASTING_NS) {
            beginTrial(false, nowNs);
        }
    }

    private double carriedRate() {
        double delivered = delivery.bytesPerSecond() / (1 - loss.ownShare());
        return delivered > 0 ? Math.min(rate, delivered) : rate;
    }

    private double rivalFloor(long nowNs) {
        return nowNs < rivalUntilNs ? RIVAL_SHARE * pairRate : 0;
    }

    private void beginTrial(boolean ofGame, long nowNs) {
        state = State.TRIAL;
        overrun = ofGame;
        trial.begin(nowNs);
        if (!ofGame && rate <= rivalFloor(nowNs)) {
            endTrial(true, nowNs); // The rival is known, and a pause behind its queue would cost seconds.
        }
    }

    private void continueTrial(long sentNs, long arrivalNs, long nowNs) {
        if (overrun && trial.precedes(sentNs)) { // A link that drains a queue is busy, and so shows its rate.
            fullRate = Math.max(MIN_BYTES_PER_SECOND, delivery.bytesPerSecond());
            rateBeforeCuts = fullRate;
            setRate(CUT * fullRate);
        }
        double datagramNs = usualBytes * SECOND / Math.max(rateBeforeCuts, overrun ? 0 : pairRate);
        double shortNs = TARGET_NS + 2.5 * datagramNs + (overrun ? 2 * delay.noiseNs() : 0);
        QueueTrial.Verdict verdict = trial.judge(sentNs, arrivalNs, delay.latestQueueNs(), shortNs, rate);
        if (verdict != QueueTrial.Verdict.NONE) {
            delay.forgetMean();
            setRate(verdict == QueueTrial.Verdict.FOREIGN ? Math.max(rate, CUT * rateBeforeCuts) : rate);
            endTrial(verdict == QueueTrial.Verdict.FOREIGN, nowNs);
            cutNs = nowNs;
            delivery.restart(nowNs);
        }
    }

    private void endTrial(boolean foreign, long nowNs) {
        if (foreign) {
            rivalUntilNs = overrun ? 0 : nowNs + VERDICT_NS;
            game.onForeignQueue(delay, overrun ? nowNs + VERDICT_NS : 0);
            game.release();
            emptyRttNs += delay.queueNs();
            delay.rebase();
            setRate(Math.max(rate, rivalFloor(nowNs)));
        } else if (overrun) { // The peer goes on reporting the capacity that the link had before.
            stalePairsUntilNs = nowNs + VERDICT_NS;
            pairRate = 0;
        }
        state = State.CLIMB;
        rateBeforeCuts = 0;
        loss.restart(nowNs);
    }

    @Override
    public void onReport(long arrivalBytesPerSecond, long capacityBytesPerSecond, long nowNs) {
        // Nothing arrives faster than the link carries it, so such pairs were pulled apart on the way.
        boolean refuted =
                2.0 * capacityBytesPerSecond < Math.max((double) arrivalBytesPerSecond, delivery.bytesPerSecond());
        pairRate = refuted || nowNs < stalePairsUntilNs ? 0 : (double) capacityBytesPerSecond;
        if (state == State.STARTUP && demand.isBacklogged() && pairRate > rate) {
            setRate(Math.max(rate, Math.min(pairRate, MAX_JUMP_DATAGRAMS * datagramBytes * SECOND / flightNs())));
            if (rate >= pairRate && arePairsExact()) {
                fullRate = rate;
                state = State.CLIMB;
            }
        }
    }

    /** Jitter pulls pairs apart, so on a noisy path they show only the least that the link carries. */
    private boolean arePairsExact() {
        return 2 * delay.noiseNs() < MS + datagramBytes * SECOND / pairRate;
    }

    @Override
    public void onLimited(boolean gameWaits, long nowNs) {
        if (gameWaits) {
            game.onWaiting(nowNs);
        }
        // At a low rate the pace itself leaves gaps of several rounds, which are no pause of the application's.
        if (demand.onBlocked(2 * (roundNs() + datagramBytes * SECOND / rate), nowNs)) {
            delivery.restart(nowNs);
        }
    }

    @Override
    public void onAckDone(long nowNs) {
        long elapsedNs = nowNs - roundStartNs;
        if (lastSentNs < roundStartNs || elapsedNs < MIN_ROUND_NS) {
            return;
        }
        demand.onRound(4 * roundBytes * SECOND / elapsedNs > paceBytesPerSecond() || 2 * roundBytes > windowBytes());
        double delivered = delivery.isSettled() ? delivery.bytesPerSecond() : 0;
        bestRate = Math.max(delivered, bestRate * (1 - Math.min(1, elapsedNs / BEST_MEMORY_NS)));
        // A game that has outgrown its free rate for a moment is still free, and light loss must not hold it.
        boolean paced = demand.isLimited() && (game.isHeld(nowNs) || !game.isWaiting(nowNs));
        switch (loss.judge(paced, !game.isWaiting(nowNs), nowNs)) {
            case CUT -> cutForLoss(nowNs);
            case UNDO -> {
                setRate(Math.max(rate, rateBeforeLoss));
                fullRate = rate / SEARCH_ABOVE;
                game.release();
            }
            case NONE -> climb(elapsedNs, nowNs);
        }
        updateEstimate(delivered, nowNs);
        roundStartNs = nowNs;
        roundBytes = 0;
    }

    private void cutForLoss(long nowNs) {
        rateBeforeLoss = rate;
        if (!demand.isLimited()) { // A free game has not kept to the rate.
            rate = Math.max(rate, bestRate);
        }
        fullRate = carriedRate();
        setRate(CUT * fullRate);
        state = state == State.STARTUP ? State.CLIMB : state;
        if (!demand.isLimited() || game.isWaiting(nowNs)) {
            game.hold(nowNs);
        }
    }

    /** The steps are of a unit that hardly depends on the rate, so that flows which share a link even out. */
    private void climb(long elapsedNs, long nowNs) {
        if (!demand.isLimited()
                || state != State.CLIMB
                || cutNs >= roundStartNs
                || loss.isSuspicious()
                || delay.queueNs() > targetNs()) {
            return;
        }
        double unit = Math.max(rate / 4, Math.min(Math.max(pairRate, bestRate), 4 * rate));
        double step = unit * Math.min(CLIMB_PER_SECOND * elapsedNs / SECOND, 5 * MS / roundNs());
        if (!loss.isCongested(nowNs) && delay.queueNs() < targetNs() - TARGET_NS / 4) {
            double room = Math.max(
                    Math.min(unit, rate - SEARCH_ABOVE * fullRate), Math.min(rate, BEST_SHARE * bestRate - rate));
            // A radio that serves at long intervals shows as noise, and each step beyond its rate queues for long.
            step = Math.max(step, room / (1.5 + 0.7 * delay.noiseNs() / MS));
        }
        raiseRate(Math.min(rate + step, 3 * delivery.bytesPerSecond()));
    }

    /** A burst is over before its queue is reported, so it cannot feel its way up, and must go by the probe pairs. */
    private void raiseRate(double wanted) {
        boolean capped = demand.isBurst() && pairRate > 0 && (arePairsExact() || game.isWaiting(lastSentNs));
        setRate(Math.max(rate, capped ? Math.min(wanted, Math.max(pairRate, bestRate)) : wanted));
    }

    private void setRate(double bytesPerSecond) {
        rate = Math.max(MIN_BYTES_PER_SECOND, bytesPerSecond);
    }

    /** The pairs give the whole link's capacity. While this flow fills its share of that, delivery is the witness. */
    private void updateEstimate(double delivered, long nowNs) {
        double carried = Math.max(delivered, fullRate);
        boolean saturated = nowNs - cutNs < VERDICT_NS / 2 || loss.isCongested(nowNs);
        if (demand.isLimited() ? delivered > 0 : pairRate > 0 && !saturated) {
            estimate = (long) (saturated && 4 * pairRate > 5 * carried ? carried : Math.max(pairRate, delivered));
        }
    }

    /** A held game loses more by an idle link than by a short queue, so it also bears the link's own noise. */
    private double targetNs() {
        boolean held = game.isHeld(lastSentNs);
        double linkRate = held ? rate : Math.max(rate, Math.max(pairRate, bestRate));
        return Math.max(
                Math.max(TARGET_NS, held ? 4 * delay.noiseNs() : 0), TARGET_DATAGRAMS * usualBytes * SECOND / linkRate);
    }

    private double roundNs() {
        return Math.max(MIN_ROUND_NS, emptyRttNs);
    }

    /** Returns how long a datagram stays in flight when there is no queue. */
    private double flightNs() {
        return emptyRttNs + Math.max(ACK_REQUEST_PERIOD_NS, ackGapNs);
    }

    /** The cap leaves out the queue and the noise, so that a link which slows down stops the sender at once. */
    @Override
    public long windowBytes() {
        double spanNs = state == State.TRIAL ? SECOND : flightNs() - 3 * delay.noiseNs();
        return (long) Math.max(rate * Math.max(spanNs, flightNs() / 2) / SECOND, 2 * usualBytes);
    }

    /** A cap of a few datagrams cannot slow the sender, so the pace does what the cap would. */
    @Override
    public long paceBytesPerSecond() {
        double excessNs = demand.isLimited() ? Math.max(0, delay.queueNs() - targetNs()) : 0;
        double share =
                state == State.TRIAL ? QueueTrial.PACE_SHARE : Math.max(0.25, roundNs() / (roundNs() + excessNs));
        // Only ACKs end a trial or show a queue gone, and the peer takes a long silence in a message for a stall.
        return (long) Math.max(MIN_BYTES_PER_SECOND / 2, rate * share);
    }

    @Override
    public long gameBytesPerSecond(long nowNs) {
        return game.isHeld(nowNs) ? 0 : (long) GameRate.freeRate(bestRate, pairRate);
    }

    @Override
    public long gameWindowBytes(long nowNs) {
        return (long) (gameBytesPerSecond(nowNs) * (emptyRttNs + delay.queueNs() + STALL_NS) / SECOND);
    }

    @Override
    public boolean isHoldingGame(long nowNs) {
        return game.isHeld(nowNs) && game.isWaiting(nowNs);
    }

    @Override
    public long estimateBytesPerSecond() {
        return estimate;
    }
}
