package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/** What one path says about the uplink. It goes by the round trip, which no peer's clock can shorten. */
public final class UplinkWitness {
    /** A path that denies what most others have met for a second lies or is nearer, and has no say for this long. */
    private static final long DISTRUST_NS = 30 * Time.SECOND_NS;

    public final Uplink uplink;
    final DelayFilter roundTrip = new DelayFilter();

    private final UplinkEvidence evidence;
    private final long joinedNs;
    private boolean established;
    private long distrustedNs;
    private long heardPeriodNs;
    private long untroubledPeriodNs;

    public UplinkWitness(Uplink uplink, long nowNs) {
        this.uplink = uplink;
        evidence = uplink.evidence;
        joinedNs = nowNs;
    }

    public void onArrived(int bytes, long sentNs, Uplink.Place place) {
        evidence.deliveredBytes += bytes;
        if (place != Uplink.Place.OTHER) {
            evidence.gameLoss.onFate(false, sentNs);
        }
    }

    public void onLost(int bytes, long sentNs, boolean inRun, Uplink.Place place) {
        evidence.lostBytes += bytes;

        if (place != Uplink.Place.OTHER && !inRun) {
            evidence.gameLoss.onFate(true, sentNs);
        }
        if (sentNs > evidence.cutNs) {
            int points = place == Uplink.Place.TAIL ? 1 : place == Uplink.Place.HEAD ? -3 : 0;
            evidence.overflowScore = Math.max(0, evidence.overflowScore + points);
        }
    }

    public void onRoundTrip(long sentNs, long rttNs, long nowNs) {
        roundTrip.onSample(sentNs, rttNs);
        uplink.review(nowNs);
        // One that joins behind a queue takes that for part of its path.
        established |= nowNs - joinedNs > Time.SECOND_NS && !uplink.isQueued(nowNs);
        if (established) {
            testify(roundTrip.latestQueueNs(), nowNs);
        }
    }

    /** Stands for {@link #onRoundTrip} on a path whose delay says nothing about the uplink. */
    public void abstain(long nowNs) {
        uplink.review(nowNs);
    }

    private void testify(double queueNs, long nowNs) {
        evidence.witnesses += heardPeriodNs == evidence.startNs ? 0 : 1;
        heardPeriodNs = evidence.startNs;
        if (queueNs < (uplink.hasBeenFull() ? UplinkEvidence.TROUBLE_NS : UplinkEvidence.LONG_QUEUE_NS)) {
            evidence.untroubled += untroubledPeriodNs == evidence.startNs ? 0 : 1;
            untroubledPeriodNs = evidence.startNs;
            distrustedNs = nowNs - evidence.majoritySinceNs > Time.SECOND_NS ? nowNs : distrustedNs;
        }
        if (nowNs - distrustedNs > DISTRUST_NS) {
            evidence.leastQueueNs = Math.min(evidence.leastQueueNs, queueNs);
        } else {
            distrustedNs = Math.max(distrustedNs, evidence.cutNs);
        }
    }
}
