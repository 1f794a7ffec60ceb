package io.tickwire.internal.congestion;

/** What an endpoint's paths have seen in one period, and so the evidence about the link that they share. */
final class UplinkEvidence {
    final LossClassifier gameLoss = new LossClassifier();
    final TailLoss overflow = new TailLoss();

    long startNs;
    long deliveredBytes;
    long lostBytes;
    /** What the paths' own links are known to lose of what they are sent. */
    double ownLossBytes;
    /** The paths that were heard, and those of them whose delay counts. */
    int paths;

    int witnesses;
    double leastQueueNs = Double.POSITIVE_INFINITY;

    long troubleNs;

    void beginPeriod(long nowNs) {
        startNs = nowNs;
        deliveredBytes = 0;
        lostBytes = 0;
        ownLossBytes = 0;
        paths = 0;
        witnesses = 0;
        leastQueueNs = Double.POSITIVE_INFINITY;
    }
}
