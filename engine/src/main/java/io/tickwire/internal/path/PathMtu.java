package io.tickwire.internal.path;

import io.tickwire.internal.send.Framing;
import io.tickwire.internal.support.Time;

/**
 * The largest datagram that a path carries, found by probing as in RFC 8899. Sizes are UDP payloads.
 *
 * <pre>
 *        ◄── a probe arrives ──            every probe is lost
 * STEADY ── a loss that no larger ──► CHECK ───────────────────► SEARCH, from 1,200 or 548
 *   ▲ │     datagram clears                                        │
 *   │ └───────────── full datagrams, below the ceiling ──────────► │
 *   └──────────────────────── the bounds meet ─────────────────────┘
 * </pre>
 *
 * Ordinary loss can at worst start a search, whose first probe is of the largest size again.
 */
public final class PathMtu {
    /** What any IPv6 path carries, and what any IPv4 host must take. */
    public static final int BASE_BYTES = Framing.BASE_DATAGRAM_BYTES;

    /** What an Ethernet frame holds over IPv4. Probing ends here unless {@code datagramBytes} is set. */
    public static final int ETHERNET_DATAGRAM_BYTES = 1472;

    static final int MIN_BYTES = 548;

    private static final int ETHERNET_MTU_BYTES = 1500;
    private static final int PRECISION_BYTES = 16;
    /** A wrong verdict costs more in a check than in a search. */
    private static final int CHECK_PROBES = 5;

    private static final int SEARCH_PROBES = 3;
    /** The game's own datagrams get this long to clear a size, which saves most probes. */
    private static final long SUSPICION_NS = 250 * Time.MILLISECOND_NS;

    private static final long SEARCH_AGAIN_NS = 30 * Time.SECOND_NS;
    private static final int BLACK_HOLE_LOSSES = 12;

    private enum State {
        STEADY,
        CHECK,
        SEARCH
    }

    private final int ceilingBytes;
    private final int ethernetBytes;
    private State state = State.STEADY;
    private int bytes;
    /** The size on trial, or that a loss has put under suspicion, or 0. */
    private int probeBytes;

    private long probeDueNs = Time.NEVER;
    private int probesLost;
    /** In a search, the smallest size that has failed. */
    private int failedBytes;

    private long searchAgainNs;
    // Losses above the size since it last rose, which only a sender that cannot come down has.
    private int oversizeLosses;
    private long firstOversizeLossNs;
    private long lastOversizeLossNs;

    /** Starts at a size that is taken to pass. {@code headerBytes} are those of IP and UDP. */
    public PathMtu(int startBytes, int ceilingBytes, int headerBytes) {
        bytes = startBytes;
        this.ceilingBytes = ceilingBytes;
        ethernetBytes = ETHERNET_MTU_BYTES - headerBytes;
    }

    /** Returns one for a wire that never probes. */
    public static PathMtu fixed(int datagramBytes) {
        return new PathMtu(datagramBytes, datagramBytes, 0);
    }

    public int datagramBytes() {
        return bytes;
    }

    /** Notes that data was cut to fit, so that a larger size would be of use. */
    public void onFull(long nowNs) {
        if (probeBytes == 0 && bytes < ceilingBytes && nowNs >= searchAgainNs) {
            search(nowNs);
        }
    }

    public long probeDueNs() {
        return probeDueNs;
    }

    /** Returns the size of the probe that is due. No other is until its fate is known. */
    public int takeProbe() {
        state = state == State.STEADY ? State.CHECK : state;
        probeDueNs = Time.NEVER;
        return probeBytes;
    }

    /** Takes any datagram that arrived, whether a probe or not. */
    public void onAcknowledged(int datagramBytes, long nowNs) {
        if (datagramBytes > bytes && datagramBytes <= ceilingBytes) {
            bytes = datagramBytes;
            oversizeLosses = 0;
        }
        if (probeBytes > 0 && datagramBytes >= probeBytes) {
            if (state == State.SEARCH) {
                narrow(nowNs);
            } else {
                rest();
            }
        }
    }

    public void onLost(int datagramBytes, long nowNs) {
        if (datagramBytes > bytes) {
            firstOversizeLossNs = oversizeLosses++ == 0 ? nowNs : firstOversizeLossNs;
            lastOversizeLossNs = nowNs;
        } else if (state == State.STEADY && datagramBytes > MIN_BYTES) {
            probeBytes = Math.max(probeBytes, datagramBytes);
            probeDueNs = Math.min(probeDueNs, nowNs + SUSPICION_NS);
        }
    }

    /** Tells whether a datagram's size may be why it was lost, which then says nothing about congestion. */
    public boolean mayBeTooLarge(int datagramBytes) {
        return datagramBytes > bytes || state == State.CHECK;
    }

    public void onProbeLost(int datagramBytes, long nowNs) {
        if (state == State.STEADY || datagramBytes != probeBytes) {
            return;
        }
        if (++probesLost < (state == State.CHECK ? CHECK_PROBES : SEARCH_PROBES)) {
            probeDueNs = nowNs;
        } else if (state == State.CHECK && probeBytes > BASE_BYTES) {
            bytes = BASE_BYTES;
            probeBytes = BASE_BYTES;
            probesLost = 0;
            probeDueNs = nowNs;
            searchAgainNs = nowNs;
        } else if (state == State.CHECK) {
            bytes = MIN_BYTES;
            search(nowNs);
        } else {
            failedBytes = probeBytes;
            narrow(nowNs);
        }
    }

    /** Tells whether datagrams above the size have been sent, and all lost, for this long. */
    public boolean isBlackHole(long durationNs) {
        return oversizeLosses >= BLACK_HOLE_LOSSES && lastOversizeLossNs - firstOversizeLossNs >= durationNs;
    }

    private void search(long nowNs) {
        state = State.SEARCH;
        failedBytes = Integer.MAX_VALUE;
        narrow(nowNs);
    }

    /** Tries the two likeliest sizes, Ethernet's and the ceiling, and then bisects. */
    private void narrow(long nowNs) {
        probesLost = 0;
        probeDueNs = nowNs;
        int likelyBytes = bytes < ethernetBytes ? Math.min(ethernetBytes, ceilingBytes) : ceilingBytes;
        boolean jumbo = likelyBytes - ethernetBytes > 2 * PRECISION_BYTES;
        if (bytes < likelyBytes && likelyBytes < failedBytes && (bytes < ethernetBytes || jumbo)) {
            probeBytes = likelyBytes;
        } else if (failedBytes <= ceilingBytes && failedBytes - bytes > PRECISION_BYTES) {
            probeBytes = bytes < BASE_BYTES && BASE_BYTES < failedBytes ? BASE_BYTES : (bytes + failedBytes) / 2;
        } else {
            searchAgainNs = nowNs + SEARCH_AGAIN_NS;
            rest();
        }
    }

    private void rest() {
        state = State.STEADY;
        probeBytes = 0;
        probesLost = 0;
        probeDueNs = Time.NEVER;
    }
}
