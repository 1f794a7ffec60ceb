package io.tickwire.internal.congestion;

import io.tickwire.ConnectionStats;
import io.tickwire.internal.support.Time;

/**
 * Congestion control for a path that runs over TCP. TCP already shares the link fairly, so this only keeps its queue
 * short, with a window. Each loss stalls a stream for a round trip, which {@link LowDelayControl} would take for a
 * queue and starve on. But some datagrams slip through between stalls, and none gets past a queue. So the window grows
 * in a round that had a prompt datagram, and is cut only after several rounds without one.
 */
public final class StreamControl implements CongestionControl {
    private static final int FIRST_DATAGRAMS = 16;
    private static final int MIN_DATAGRAMS = 4;

    /** A shorter round trip would be judged on the hosts' scheduling and the client's frames, and not on the path. */
    private static final double MIN_ROUND_NS = 25 * Time.MILLISECOND_NS;

    /** The queue that is tolerated: half a tick at 60 Hz. */
    private static final double TARGET_NS = 8 * Time.MILLISECOND_NS;

    private static final int PATIENCE_ROUNDS = 3;

    /** TCP's least. A game may send through a stall of this and a round trip, at the rate that was lately delivered. */
    private static final double RESEND_TIMEOUT_NS = 200 * Time.MILLISECOND_NS;

    /** After a stall the link has drained, so some datagrams are prompt however large the window. This bounds it. */
    private static final double MAX_FLIGHTS = 1.75;

    private static final double LOSS_CUT = 0.7;
    private static final double FIRST_GROWTH = 2;
    private static final double GROWTH = 1.1;

    /** TCP loses nothing, so this much loss is congestion between the gateway and the server. */
    private static final double HEAVY_LOSS = 0.2;

    private final int datagramBytes;
    private double windowBytes;
    private boolean starting = true;
    private double baseRttNs;
    private double deliveredPerSecond;
    private long estimate = ConnectionStats.UNKNOWN;
    private long lastSentNs;

    // The rounds since the last prompt datagram or cut, and their shortest round trip.
    private int slowRounds;
    private long leastRttNs = Time.NEVER;

    // A round ends when something sent during it is acknowledged.
    private long roundStartNs;
    private long arrivedBytes;
    private long lostBytes;
    private boolean limited;

    public StreamControl(int datagramBytes, long rttNs, long nowNs) {
        this.datagramBytes = datagramBytes;
        windowBytes = FIRST_DATAGRAMS * datagramBytes;
        baseRttNs = Math.max(MIN_ROUND_NS, (double) rttNs);
        roundStartNs = nowNs;
    }

    @Override
    public void onAcknowledged(int bytes, long sentNs, long nowNs) {
        arrivedBytes += bytes;
    }

    @Override
    public void onLost(int bytes, long sentNs, boolean inRun, long nowNs) {
        lostBytes += bytes;
    }

    @Override
    public void onTiming(long sentNs, long arrivalNs, long rttNs, long nowNs) {
        lastSentNs = sentNs;
        baseRttNs = Math.min(baseRttNs, Math.max(MIN_ROUND_NS, (double) rttNs));
        leastRttNs = Math.min(leastRttNs, rttNs);
    }

    @Override
    public void onLimited(boolean game, long nowNs) {
        limited = true;
    }

    @Override
    public void onAckDone(long nowNs) {
        double elapsedNs = (double) (nowNs - roundStartNs);
        if (lastSentNs < roundStartNs || elapsedNs < MIN_ROUND_NS) {
            return;
        }
        double perSecond = arrivedBytes * (double) Time.SECOND_NS / elapsedNs;
        deliveredPerSecond += (perSecond - deliveredPerSecond) * Math.min(1, elapsedNs / Time.SECOND_NS);
        estimate = limited && isWindowUsed() ? (long) deliveredPerSecond : estimate;
        resize(Math.max(perSecond, deliveredPerSecond));
        roundStartNs = nowNs;
        arrivedBytes = 0;
        lostBytes = 0;
        limited = false;
    }

    private boolean isWindowUsed() {
        return 2 * arrivedBytes > windowBytes;
    }

    private void resize(double bytesPerSecond) {
        boolean lossy = lostBytes > HEAVY_LOSS * (arrivedBytes + lostBytes);
        double minBytes = MIN_DATAGRAMS * datagramBytes;
        if (!lossy && leastRttNs <= baseRttNs + TARGET_NS) {
            double ceiling = MAX_FLIGHTS * bytesPerSecond * (baseRttNs + TARGET_NS) / Time.SECOND_NS;
            double grown = windowBytes * (starting ? FIRST_GROWTH : GROWTH);
            windowBytes = limited ? Math.max(windowBytes, Math.min(grown, ceiling)) : windowBytes;
        } else if (!lossy && ++slowRounds < PATIENCE_ROUNDS) {
            return;
        } else if (windowBytes > minBytes && (lossy || isWindowUsed())) {
            double share = lossy ? LOSS_CUT : (baseRttNs + TARGET_NS / 2) / leastRttNs;
            windowBytes = Math.max(minBytes, windowBytes * share);
            starting = false;
        } else if (!lossy && arrivedBytes <= 2 * minBytes) {
            baseRttNs = (double) leastRttNs; // So little makes no queue, so the route has become longer.
        }
        slowRounds = 0;
        leastRttNs = Time.NEVER;
    }

    @Override
    public void onReport(long arrivalBytesPerSecond, long capacityBytesPerSecond, long nowNs) {}

    @Override
    public long windowBytes() {
        return (long) windowBytes;
    }

    /** It only spreads out what the end of a stall releases, so that the gateway's socket can take it. */
    @Override
    public long paceBytesPerSecond() {
        return (long) (2 * windowBytes * Time.SECOND_NS / baseRttNs);
    }

    @Override
    public long gameBytesPerSecond(long nowNs) {
        return 4 * paceBytesPerSecond();
    }

    @Override
    public long gameWindowBytes(long nowNs) {
        return (long) (deliveredPerSecond * (baseRttNs + RESEND_TIMEOUT_NS) / Time.SECOND_NS);
    }

    @Override
    public long estimateBytesPerSecond() {
        return estimate;
    }
}
