package io.tickwire.internal.congestion;

import static io.tickwire.internal.congestion.LowDelayControl.CUT;
import static io.tickwire.internal.congestion.LowDelayControl.MIN_BYTES_PER_SECOND;
import static io.tickwire.internal.congestion.SharedPace.DEEP_CUT;
import static io.tickwire.internal.congestion.SharedPace.UNLIMITED;

import io.tickwire.internal.support.Time;
import io.tickwire.internal.support.TokenBucket;

/**
 * The pace of all of an endpoint's connections, on both wires, since they leave by one link. Bulk data gives way at the
 * first sign that this link is full. Games are paced only on evidence that nothing else can give: a queue that keeps
 * growing for the best-off player, or loss that depends on a datagram's random place in a tick. Rates are in bytes a
 * second.
 */
public final class Uplink {
    /** Where the shuffle put a game's datagram among those of its tick. */
    public enum Place {
        OTHER,
        HEAD,
        MIDDLE,
        TAIL
    }

    private static final long PERIOD_NS = 100 * Time.MILLISECOND_NS;

    /** A finding about the link stands for this long. */
    static final long MEMORY_NS = 5 * PERIOD_NS;

    /** A queue that even the best-off path meets for a whole period is trouble from this length on. */
    private static final double TROUBLE_NS = 2 * Time.MILLISECOND_NS;

    /** A longer route is one step of delay. An overload rises in this many periods in a row. */
    private static final int OVERLOAD_RISES = 5;

    /** A pace grows by this much in a period, and by more while games wait for it. */
    private static final double STEP = 0.003;

    private static final double FULL_STEP = 0.015;

    /** What a period leaves of the bulk pace while every path meets a queue, and of a queue that is not ours. */
    private static final double EASE = 0.97;

    /** Bulk data may take this much more than the link has been seen to carry, or than the least. */
    private static final double BEYOND_PROVEN = 1.2;

    private static final double MIN_PROVEN_RATE = 250_000;

    final UplinkEvidence evidence = new UplinkEvidence();

    private final double statedRate;
    private final SharedPace all = new SharedPace();
    private final SharedPace bulk = new SharedPace();
    private double provenRate;

    // When the next datagram may go, and when the next of bulk data may. All traffic is charged to both.
    private long freeNs;
    private long bulkFreeNs;
    private Place place = Place.OTHER;
    private long fullUntilNs;

    private long sentBytes;
    private long bulkBytes;
    private long repairBytes;
    private double repairRate = UNLIMITED;
    private final TokenBucket repairAllowance = new TokenBucket();
    private double lastDelivered;
    private double lastQueueNs;
    private int rises;

    /** The queue that cuts did not move. */
    private double foreignNs;

    /** Makes a pace that never exceeds a stated rate, unless that is 0. */
    public Uplink(long statedBytesPerSecond) {
        statedRate = statedBytesPerSecond == 0 ? UNLIMITED : (double) statedBytesPerSecond;
    }

    /** Ends the period, if that is due. */
    void review(long nowNs) {
        if (nowNs - evidence.startNs < PERIOD_NS) {
            return;
        }
        double perSecond = (double) Time.SECOND_NS / (nowNs - evidence.startNs);
        double delivered = (evidence.deliveredBytes * perSecond + lastDelivered) / 2;
        // What the players' own links lose has passed this one.
        double passed = delivered + Math.min((double) evidence.lostBytes, 2 * evidence.ownLossBytes) * perSecond;
        provenRate = Math.max(provenRate, Math.min(passed, sentBytes * perSecond));
        if (!reviewQueue(delivered, sentBytes * perSecond, nowNs)
                && !reviewLoss(passed, delivered, bulkBytes * perSecond, nowNs)) {
            grow(sentBytes * perSecond, nowNs);
        }
        double lossShare = (double) evidence.lostBytes / Math.max(1, evidence.lostBytes + evidence.deliveredBytes);
        evidence.overflow.review(lossShare, evidence.paths >= 4 && !isFull(nowNs));
        lastDelivered = evidence.deliveredBytes * perSecond;
        allotRepair((sentBytes - bulkBytes - repairBytes) * perSecond);
        sentBytes = 0;
        bulkBytes = 0;
        repairBytes = 0;
        evidence.beginPeriod(nowNs);
    }

    /** Repair gets only a part of the room that the games leave, or it would feed the loss that it answers. */
    private void allotRepair(double gameRate) {
        double share = bulkBytes == 0 ? 0.75 : Math.min(0.5, 1.0 / 16 + 4 * evidence.gameLoss.ownShare());
        double room = Math.min(rate(), bulk.rateNearTrouble()) - gameRate;
        repairRate = Math.max(MIN_BYTES_PER_SECOND, room * share);
    }

    /** Tells whether it made a cut, or took some back. */
    private boolean reviewQueue(double delivered, double sent, long nowNs) {
        double leastNs =
                evidence.witnesses > 1 && evidence.leastQueueNs != UNLIMITED ? evidence.leastQueueNs : foreignNs;
        foreignNs -= Math.max(0, foreignNs - leastNs) * (1 - EASE);
        double queueNs = leastNs - foreignNs;
        rises = queueNs > TROUBLE_NS && leastNs > lastQueueNs + TROUBLE_NS / 2 ? rises + 1 : 0;
        lastQueueNs = leastNs;
        if (queueNs <= TROUBLE_NS) {
            return false;
        }
        evidence.troubleNs = nowNs;
        boolean overflows = queueNs > OVERLOAD_RISES * TROUBLE_NS
                && CUT * (evidence.deliveredBytes + evidence.lostBytes) > evidence.deliveredBytes;
        boolean overloaded = isFull(nowNs) || rises >= OVERLOAD_RISES || overflows;
        if (bulkBytes == 0 && !overloaded) {
            return false;
        }
        double share = Math.max(DEEP_CUT, CUT * Math.min(1, delivered / Math.max(1, sent)) - queueNs / Time.SECOND_NS);
        foreignNs = (overloaded && !isMuchBulk() ? all : bulk).tryCut(delivered, share) ? foreignNs : leastNs;
        onCut(delivered, nowNs);
        return true;
    }

    private boolean isMuchBulk() {
        return 4 * bulkBytes > sentBytes;
    }

    private void onCut(double delivered, long nowNs) {
        provenRate = delivered;
        evidence.overflow.restart(nowNs);
        evidence.gameLoss.restart(nowNs);
    }

    private boolean reviewLoss(double passed, double delivered, double bulkRate, long nowNs) {
        if (evidence.overflow.isProven()) {
            all.cut(
                    all.isLimited() ? all.rate() : isMuchBulk() ? provenRate : delivered,
                    all.isLimited() ? DEEP_CUT : CUT);
            fullUntilNs = nowNs + MEMORY_NS;
            onCut(delivered, nowNs);
            return true;
        }
        SharedPace loaded = isFull(nowNs) ? all : bulk;
        boolean limited = loaded == all || bulkRate > 0;
        LossClassifier.Verdict verdict =
                evidence.witnesses > 1 ? evidence.gameLoss.judge(limited, false, nowNs) : LossClassifier.Verdict.NONE;
        if (verdict == LossClassifier.Verdict.CUT && loaded == all) {
            all.tryCut(passed, CUT);
        } else if (verdict == LossClassifier.Verdict.CUT && limited) {
            // A trial that stayed above the link's rate would pass its overflow off as the players' own loss.
            bulk.tryCut(Math.min(delivered, bulk.rate()), Math.max(CUT * CUT, 1 - bulkRate / 2 / delivered));
        } else if (verdict == LossClassifier.Verdict.UNDO) {
            loaded.undo();
        }
        return verdict != LossClassifier.Verdict.NONE;
    }

    /** A shallow queue overflows soon after it shows, so bulk data eases off before that counts as trouble. */
    private void grow(double sent, long nowNs) {
        if (bulk.isLimited() && bulkBytes > 0 && lastQueueNs > foreignNs) {
            bulk.scale(EASE);
        } else if (evidence.troubleNs < nowNs && !evidence.gameLoss.isSuspicious()) {
            all.grow(sent, isFull(nowNs) ? FULL_STEP : STEP);
            // Each try beyond the link's rate costs players a loss, so a pace in use grows more slowly.
            bulk.grow(sent, sent > CUT * bulk.rate() ? STEP / 6 : STEP);
        }
    }

    /** Tells whether games are paced. */
    public boolean isLimited() {
        return rate() != UNLIMITED;
    }

    /** Returns how long connections are to wait for each other, so that they send in batches. */
    public long batchGapNs() {
        return evidence.overflow.batchGapNs();
    }

    public boolean isBulkLimited() {
        return bulk.isLimited();
    }

    /** Tells whether the games have lately asked for more than this link takes. */
    public boolean isFull(long nowNs) {
        return nowNs < fullUntilNs;
    }

    /** Takes the time since which game messages have waited for the pace without a break. */
    public void onGameWaiting(long sinceNs, long nowNs) {
        if (nowNs - sinceNs > PERIOD_NS) {
            fullUntilNs = nowNs + MEMORY_NS;
            review(nowNs); // If ACKs take the whole pace, no data leaves to bring a sample.
        }
    }

    /** Says where in a tick the next datagram stands, or that it is bulk data. */
    public void beginTurn(Place next) {
        place = next;
    }

    /** Returns the place of the connection that is sending. One connection's further datagrams prove no more. */
    public Place takePlace() {
        Place taken = place;
        place = taken == Place.OTHER ? taken : Place.MIDDLE;
        return taken;
    }

    public void onSent(int bytes, long nowNs) {
        sentBytes += bytes;
        bulkBytes += place == Place.OTHER ? bytes : 0;

        // Traffic that does not wait for a pace, such as ACKs, must not leave it a lasting debt.
        freeNs = Math.min(nowNs + PERIOD_NS, freeNs + (long) (bytes * Time.SECOND_NS / rate()));
        bulkFreeNs = Math.min(nowNs + PERIOD_NS, bulkFreeNs + (long) (bytes * Time.SECOND_NS / bulkRate()));
    }

    /** Tells whether there is room for a frame of repair, and counts it. Precautions stop once this link is paced. */
    public boolean takeRepair(int bytes, boolean precaution, long nowNs) {
        if (repairRate != UNLIMITED) {
            repairAllowance.refill(nowNs, repairRate, repairRate * PERIOD_NS / 2 / Time.SECOND_NS);
            if (repairAllowance.tokens() <= 0 || (precaution && (all.isLimited() || bulk.isLimited()))) {
                return false;
            }
            repairAllowance.take(bytes);
        }
        repairBytes += bytes;
        return true;
    }

    /** Lets the turns lapse that nobody took before this time. */
    public void forfeitUntil(long timeNs) {
        freeNs = Math.max(freeNs, timeNs);
        bulkFreeNs = Math.max(bulkFreeNs, timeNs);
    }

    /** Returns when the next datagram may go, under the bulk pace too or not. */
    public long freeNs(boolean asBulk) {
        return Math.max(isLimited() ? freeNs : 0, asBulk ? bulkFreeNs : 0);
    }

    /** Returns how many bytes may go by now. */
    public double dueBytes(boolean asBulk, long nowNs) {
        return Math.min(rate(), asBulk ? bulkRate() : UNLIMITED) * (nowNs + 1 - freeNs(asBulk)) / Time.SECOND_NS;
    }

    private double rate() {
        return Math.min(statedRate, all.rate());
    }

    private double bulkRate() {
        return Math.min(
                bulk.rate(), (bulk.isLimited() ? 1 / CUT : BEYOND_PROVEN) * Math.max(MIN_PROVEN_RATE, provenRate));
    }
}
