package io.tickwire.internal.path;

import io.tickwire.ConnectionStats;
import io.tickwire.internal.congestion.CongestionControl;
import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.congestion.UplinkWitness;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.reliability.LossMeter;
import io.tickwire.internal.reliability.ReorderAllowance;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Time;

/**
 * One way to a peer, and all that has been learned about it. None of that holds for another way, so a connection that
 * moves to another network replaces the whole object. Mechanisms are handed it with each call, and do not keep it.
 */
public final class NetworkPath {
    /** How long any native ACK may wait for a ride. */
    public static final long ACK_DELAY_NS = 25 * Time.MILLISECOND_NS;

    private static final long MAX_PROBE_BACKOFF_NS = 500 * Time.MILLISECOND_NS;

    public final Route route;
    public final RttEstimator rtt;
    public final CongestionControl congestion;
    public final Pacer pacer;
    public final UplinkWitness witness;
    public final ProbeSchedule probes = new ProbeSchedule();
    public final LossMeter loss = new LossMeter();

    /** The loss since the path was last full, which is the kind that repair can help with. */
    public final LossMeter ownLoss = new LossMeter();

    public final ReorderAllowance reordering = new ReorderAllowance();
    public final PathMtu mtu;
    /** The largest datagram at the start, with its IP and UDP headers. */
    public final int ipBytes;

    /** The longest that the peer may hold an ACK at present. */
    public long peerAckDelayNs = ACK_DELAY_NS;

    private int unansweredProbes;
    /** Until then, the peer's reports rest on probe pairs that crossed the path before this one. */
    private long staleReportsUntilNs;

    public NetworkPath(
            Route route,
            int ipBytes,
            PathMtu mtu,
            RttEstimator rtt,
            CongestionControl congestion,
            UplinkWitness witness) {
        this.witness = witness;
        this.mtu = mtu;
        this.route = route;
        this.ipBytes = ipBytes;
        this.rtt = rtt;
        this.congestion = congestion;
        pacer = new Pacer(congestion, ipBytes);
    }

    /**
     * Returns the wait before the next tail probe. It doubles with each that goes unanswered, up to half a second or
     * two round trips.
     */
    public long probeDelayNs(long timeoutNs) {
        long ceilingNs = Math.max(MAX_PROBE_BACKOFF_NS, Math.max(2 * rtt.smoothedNs(), timeoutNs));
        return Math.min(timeoutNs << Math.min(unansweredProbes, Byte.SIZE), ceilingNs);
    }

    /** Returns the time within which a native ACK should have come. */
    public long answerTimeoutNs() {
        return rtt.timeoutNs() + peerAckDelayNs;
    }

    /** Counts a tail probe, and returns the number since the last answer. */
    public int onProbeSent() {
        return ++unansweredProbes;
    }

    public void onAcknowledged(int bytes, long sentNs, Uplink.Place place, long nowNs) {
        witness.onArrived(bytes, sentNs, place);
        congestion.onAcknowledged(bytes, sentNs, nowNs);
    }

    public void onLost(int bytes, long sentNs, boolean inRun, Uplink.Place place, long nowNs) {
        witness.onLost(bytes, sentNs, inRun, place);
        congestion.onLost(bytes, sentNs, inRun, nowNs);
    }

    /** Takes what {@link CongestionControl#onTiming} does. */
    public void onTiming(long sentNs, long arrivalNs, long rttNs, long nowNs) {
        if (route.carriage == Carriage.WEBSOCKET) {
            witness.abstain(nowNs); // TCP's stalls would pass for a queue on the uplink.
        } else {
            witness.onRoundTrip(sentNs, rttNs, nowNs);
        }
        congestion.onTiming(sentNs, arrivalNs, rttNs, nowNs);
    }

    /** Returns what game messages have lately had to wait for. Repair gives way to either. */
    public ConnectionStats.Bottleneck bottleneck(long nowNs) {
        if (congestion.isHoldingGame(nowNs)) {
            return ConnectionStats.Bottleneck.OWN_LINK;
        }
        return witness.uplink.isFull(nowNs) ? ConnectionStats.Bottleneck.UPLINK : ConnectionStats.Bottleneck.NONE;
    }

    public boolean isFull(long nowNs) {
        return bottleneck(nowNs) != ConnectionStats.Bottleneck.NONE;
    }

    public void onFate(boolean lost, long nowNs) {
        loss.onFate(lost);
        if (isFull(nowNs)) {
            ownLoss.reset();
        } else {
            ownLoss.onFate(lost);
        }
    }

    public void onAnswered() {
        unansweredProbes = 0;
    }

    /** Marks this path as the successor of another. */
    public void distrustReports() {
        staleReportsUntilNs = Time.NEVER;
    }

    /** Takes the peer's arrival and probe-pair rates. They are medians of 16, so 9 new pairs outvote the old. */
    public void onReport(long arrivalBytesPerSecond, long capacityBytesPerSecond, long nowNs) {
        if (staleReportsUntilNs == Time.NEVER && probes.pairCount() > ProbeSchedule.FIRST_FLIGHT_PAIRS) {
            staleReportsUntilNs = nowNs + rtt.timeoutNs();
        }
        if (nowNs >= staleReportsUntilNs) {
            congestion.onReport(arrivalBytesPerSecond, capacityBytesPerSecond, nowNs);
        }
    }

    public void publish(LiveStats stats) {
        stats.set(LiveStats.Level.RTT_NS, rtt.smoothedNs());
        stats.set(LiveStats.Level.JITTER_NS, rtt.deviationNs());
        stats.set(LiveStats.Level.BANDWIDTH_BYTES_PER_SECOND, congestion.estimateBytesPerSecond());
        stats.setLossRate(loss.rate());
    }
}
