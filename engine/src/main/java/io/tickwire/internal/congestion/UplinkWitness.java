package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/** What one path says about the uplink. It goes by the round trip, which no peer's clock can shorten. */
public final class UplinkWitness {
    public final Uplink uplink;

    long bulkSentNs;
    final DelayFilter roundTrip = new DelayFilter();
    final LossClassifier loss = new LossClassifier();

    private final UplinkEvidence evidence;
    private final long joinedNs;
    private boolean established;
    private long heardPeriodNs;

    public UplinkWitness(Uplink uplink, long nowNs) {
        this.uplink = uplink;
        evidence = uplink.evidence;
        joinedNs = nowNs;
    }

    public void onArrived(int bytes, long sentNs, Uplink.Place place) {
        evidence.deliveredBytes += bytes;
        evidence.ownLossBytes += bytes * loss.ownShare() / (1 - loss.ownShare());
        onFate(false, sentNs, place);
    }

    public void onLost(int bytes, long sentNs, boolean inRun, Uplink.Place place) {
        evidence.lostBytes += bytes;
        evidence.overflow.onLost(place, sentNs);
        if (!inRun) {
            onFate(true, sentNs, place);
        }
    }

    /** A path with a download may overflow its own link, so only the others' loss says anything of the uplink. */
    private void onFate(boolean lost, long sentNs, Uplink.Place place) {
        if (place != Uplink.Place.OTHER && sentNs - bulkSentNs > Time.SECOND_NS) {
            evidence.gameLoss.onFate(lost, sentNs);
        }
    }

    public void onRoundTrip(long sentNs, long rttNs, long nowNs) {
        roundTrip.onSample(sentNs, rttNs);
        uplink.review(nowNs);
        double queueNs = roundTrip.latestQueueNs();
        // One that joins behind a queue takes that for part of its path.
        established |= nowNs - joinedNs > Time.SECOND_NS && nowNs - evidence.troubleNs > Uplink.MEMORY_NS;
        if (heardPeriodNs != evidence.startNs) {
            heardPeriodNs = evidence.startNs;
            evidence.paths++;
            evidence.witnesses += established ? 1 : 0;
        }
        if (established) {
            evidence.leastQueueNs = Math.min(evidence.leastQueueNs, queueNs);
        }
    }

    /** Stands for {@link #onRoundTrip} on a path whose delay says nothing about the uplink. */
    public void abstain(long nowNs) {
        uplink.review(nowNs);
    }
}
