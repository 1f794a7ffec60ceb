package io.tickwire.internal.udt;

import io.tickwire.internal.congestion.UdtControl;
import io.tickwire.internal.reliability.ArrivalMeter;
import io.tickwire.internal.support.Time;

/**
 * The two rates of a full ACK, in packets a second. Like libudt, it also takes the gaps of packets that were waiting to
 * be read, which show how fast this end reads: a sender that is told of no rate crawls after its first loss.
 */
final class UdtRates {
    static final int PAIR_INTERVAL = 16;

    /** The tick of UDT's clock. Packets that the kernel merged came about this close together. */
    private static final long MIN_GAP_NS = Time.MICROSECOND_NS;

    private static final int TORRENT_PACKETS_PER_SECOND = 50_000;

    /** Each packet goes in as one byte, so that packets a second come out. */
    private final ArrivalMeter meter = new ArrivalMeter();

    private long lastArrivalNs;
    private long spreadArrivalNs;
    private int packets;
    private int fullPackets;

    /** The plain count over the last period: a floor under both rates, for when their gaps do not agree. */
    private long countedPerSecond;

    private boolean torrent;

    void onData(long sequence, boolean full, long arrivalNs) {
        spreadArrivalNs += Math.max(MIN_GAP_NS, arrivalNs - lastArrivalNs);
        lastArrivalNs = arrivalNs;
        meter.onArrival(sequence, 1, spreadArrivalNs, full && sequence % PAIR_INTERVAL == 1, true);
        packets++;
        fullPackets += full ? 1 : 0;
    }

    void endPeriod(long periodNs) {
        long spanNs = Math.max(UdtControl.SYN_NS, periodNs);
        countedPerSecond = packets * Time.SECOND_NS / spanNs;
        torrent = fullPackets * Time.SECOND_NS / spanNs >= TORRENT_PACKETS_PER_SECOND;
        packets = 0;
        fullPackets = 0;
    }

    int arrivalsPerSecond() {
        return (int) Math.max(countedPerSecond, meter.arrivalBytesPerSecond());
    }

    int capacityPerSecond() {
        return (int) Math.max(countedPerSecond, meter.capacityBytesPerSecond());
    }

    /** Tells whether full packets came at more than about 600 Mb/s in the last period. */
    boolean isTorrent() {
        return torrent;
    }
}
