package io.tickwire.transfer;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.Endpoint;
import io.tickwire.Setting;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.support.Define;
import java.time.Duration;

/** Settings of transfers, for {@link Endpoint.Builder#set} and {@link Carrier.Builder#set}. */
public final class TransferSettings {
    private static final Duration DAY = Duration.ofDays(1);

    /**
     * The most data in a segment, which is the piece of a transfer that one datagram carries.
     *
     * <p>A segment is never larger than fits one datagram, or one packet of a carrier.
     */
    public static final Setting<Integer> SEGMENT_BYTES = Define.range(
            "transferSegmentBytes", SegmentFlyweight.MAX_SEGMENT_BYTES, 64, SegmentFlyweight.MAX_SEGMENT_BYTES);

    /**
     * The least time that a sender waits for an answer before it resends a segment.
     *
     * <p>A longer round trip raises it.
     */
    public static final Setting<Duration> RESEND_TIMEOUT =
            Define.range("transferResendTimeout", ofMillis(100), ofMillis(10), DAY);

    /**
     * How long a peer may be silent before a transfer ends as {@code TIMED_OUT}. Make it several times
     * {@code transferResendTimeout}, and similar at both ends.
     *
     * <p>It must be above {@code transferResendTimeout}. Time spent waiting behind other traffic does not count.
     */
    public static final Setting<Duration> GIVE_UP_TIMEOUT =
            Define.range("transferGiveUpTimeout", ofSeconds(30), ofMillis(100), DAY);

    /**
     * The most that transfers send to all peers together, or 0 for no limit.
     *
     * <p>The peers share it evenly.
     */
    public static final Setting<Long> BYTES_PER_SECOND = Define.range("transferBytesPerSecond", 0L, 0L, 1L << 40);

    /** The most that transfers send to one peer, or 0 for no limit. */
    public static final Setting<Long> PEER_BYTES_PER_SECOND =
            Define.range("transferPeerBytesPerSecond", 0L, 0L, 1L << 40);

    /**
     * The most unacknowledged bytes that one peer may send here. Allow twice bandwidth times RTT. On a connection,
     * {@code windowBlocks} limits it too.
     *
     * <p>That limit is 7/8 of {@code windowBlocks} segments.
     */
    public static final Setting<Integer> WINDOW_BYTES = Define.range("transferWindowBytes", 1 << 22, 1 << 12, 1 << 26);

    /** The most transfers received at once, from all peers. Further ones end as {@code BUSY}. */
    public static final Setting<Integer> MAX_INCOMING = Define.range("transferMaxIncoming", 1024, 1, 1 << 20);

    /**
     * The off-heap memory for reading and writing files. When it is full, transfers wait for the disk. The default is
     * 32 MiB, or 1/4 of the heap if less.
     *
     * <p>It is taken as needed: half for reading ahead and half for writing behind.
     */
    public static final Setting<Integer> FILE_MEMORY_BYTES = Define.range(
            "transferFileMemoryBytes",
            (int) Math.min(1 << 25, Runtime.getRuntime().maxMemory() / 4),
            1 << 20,
            1 << 30);

    private TransferSettings() {}
}
