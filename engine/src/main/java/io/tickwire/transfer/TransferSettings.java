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

    /** The most payload bytes in a segment. A segment is never larger than fits one packet. */
    public static final Setting<Integer> SEGMENT_BYTES = Define.range(
            "transferSegmentBytes", SegmentFlyweight.MAX_SEGMENT_BYTES, 64, SegmentFlyweight.MAX_SEGMENT_BYTES);

    /** The least time that a sender waits for an answer before it sends a probe. A longer round trip raises it. */
    public static final Setting<Duration> RESEND_TIMEOUT =
            Define.range("transferResendTimeout", ofMillis(100), ofMillis(10), DAY);

    /**
     * How long a peer may be silent before a transfer is aborted as {@code TIMED_OUT}. Time spent waiting behind other
     * traffic does not count. It must be above {@code transferResendTimeout}. Make it several times that, and about the
     * same at both ends.
     */
    public static final Setting<Duration> GIVE_UP_TIMEOUT =
            Define.range("transferGiveUpTimeout", ofSeconds(30), ofMillis(100), DAY);

    /** The most bytes a second of segments to all peers together, which share them evenly, or 0 for no limit. */
    public static final Setting<Long> BYTES_PER_SECOND = Define.range("transferBytesPerSecond", 0L, 0L, 1L << 40);

    /** The most bytes a second of segments to one peer, or 0 for no limit. */
    public static final Setting<Long> PEER_BYTES_PER_SECOND =
            Define.range("transferPeerBytesPerSecond", 0L, 0L, 1L << 40);

    /**
     * The most unacknowledged bytes that one peer may have on their way here, and on a connection also at most 7/8 of
     * {@code windowBlocks} segments. Beyond it the sender waits. Allow twice bandwidth times RTT.
     */
    public static final Setting<Integer> WINDOW_BYTES = Define.range("transferWindowBytes", 1 << 22, 1 << 12, 1 << 26);

    /** The most transfers received at once from all peers together. Further ones are aborted as {@code BUSY}. */
    public static final Setting<Integer> MAX_INCOMING = Define.range("transferMaxIncoming", 1024, 1, 1 << 20);

    /**
     * The off-heap memory between the network and the disk, taken as needed: half for reading ahead and half for
     * writing behind. When it is full, transfers wait for the disk. The default is 32 MiB, or 1/4 of the heap if less.
     */
    public static final Setting<Integer> FILE_MEMORY_BYTES = Define.range(
            "transferFileMemoryBytes",
            (int) Math.min(1 << 25, Runtime.getRuntime().maxMemory() / 4),
            1 << 20,
            1 << 30);

    private TransferSettings() {}
}
