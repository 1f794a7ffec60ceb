package io.tickwire.internal.udt;

import io.tickwire.internal.congestion.UdtControl;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.path.ProbeSchedule;
import io.tickwire.internal.reliability.ArrivalMeter;
import io.tickwire.internal.support.Time;

/**
 * The two rates of a full ACK, in packets a second. Each falls back on a plain count when its gaps cannot be measured
 * or do not agree, because a sender that is told of no rate crawls after its first loss.
 */
final class UdtRates {

    /** The tick of UDT's clock. Packets that the kernel merged came about this close together. */
    private static final long MIN_GAP_NS = Time.MICROSECOND_NS;

    private static final int HIGH_RATE_PACKETS_PER_SECOND = 50_000;

    /** With no probe pairs to go by, a capacity this far above the count leaves the sender room to speed up. */
    private static final int ASSUMED_HEADROOM = 2;

    /** Each packet is counted as one byte, so that the meter's rates are in packets a second. */
    private final ArrivalMeter meter = new ArrivalMeter();

    private long lastArrivalNs;
    private long spreadArrivalNs;
    private int packets;
    private int fullPackets;

    private long countedPerSecond;

    /** Whether full packets came at more than about 600 Mb/s in the last period. */
    private boolean highRate;

    void onData(long sequence, boolean full, Datagram datagram) {
        long arrivalNs = datagram.arrivalNs;
        spreadArrivalNs += Math.max(MIN_GAP_NS, arrivalNs - lastArrivalNs);
        lastArrivalNs = arrivalNs;
        // At a high rate packets always wait to be read, and how fast this end reads them is the limit that matters.
        boolean measurable = highRate || datagram.isGapMeasurable();
        meter.onArrival(sequence, 1, spreadArrivalNs, full && sequence % ProbeSchedule.PAIR_INTERVAL == 1, measurable);
        packets++;
        fullPackets += full ? 1 : 0;
    }

    void endPeriod(long periodNs) {
        long spanNs = Math.max(UdtControl.SYN_NS, periodNs);
        countedPerSecond = packets * Time.SECOND_NS / spanNs;
        highRate = fullPackets * Time.SECOND_NS / spanNs >= HIGH_RATE_PACKETS_PER_SECOND;
        packets = 0;
        fullPackets = 0;
    }

    int arrivalsPerSecond() {
        return (int) Math.max(countedPerSecond, meter.arrivalBytesPerSecond());
    }

    int capacityPerSecond() {
        long measured = meter.capacityBytesPerSecond();
        return (int) (measured == 0 ? ASSUMED_HEADROOM * countedPerSecond : Math.max(countedPerSecond, measured));
    }
}
