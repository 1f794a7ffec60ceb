package io.tickwire;

import io.tickwire.internal.support.Define;

/** Settings that bound sizes, memory and rates. */
public final class Limits {
    /**
     * The most connections on a server, counting joins that await {@code onJoin}. Further clients get
     * {@code SERVER_FULL}, or {@code REFUSED} on UDT.
     */
    public static final Setting<Integer> MAX_CONNECTIONS = Define.range("maxConnections", 10_000, 1, 1 << 20);

    /**
     * The heap that a server may fill with connections and joins. Further clients are refused as at
     * {@code maxConnections}. See docs/limits.md#the-heap. The default is 64 GiB, or 1/2 of the heap if less.
     */
    public static final Setting<Long> CONNECTION_HEAP_BYTES = Define.range(
            "connectionHeapBytes", Math.min(1L << 36, Runtime.getRuntime().maxMemory() / 2), 1L << 20, 1L << 40);

    /**
     * A second limit beside {@code maxMessageBytes}, for received messages only. The default has no effect. A peer that
     * exceeds it is closed as {@code INCOMPATIBLE}.
     *
     * <p>The reason of the close names the limit. Transfers and UDT streams are not affected.
     */
    public static final Setting<Integer> MAX_INBOUND_MESSAGE_BYTES =
            Define.range("maxInboundMessageBytes", 1 << 23, 1, 1 << 23);

    /**
     * The largest message sent or accepted. A larger send throws. A send above only the peer's limit returns
     * {@code TOO_LARGE}.
     *
     * <p>A UDT connection that receives a larger message ends as {@code INCOMPATIBLE}.
     */
    public static final Setting<Integer> MAX_MESSAGE_BYTES = Define.range("maxMessageBytes", 1 << 20, 1, 1 << 23);

    /**
     * The largest datagram, or 0 to start at 1,200 bytes and probe up to 1,472. The lower value of the two ends holds.
     * Larger messages are fragmented.
     *
     * <p>A size other than 0 is tried during the handshake. A larger datagram is dropped. See
     * docs/wire-native.md#datagram-size.
     */
    public static final Setting<Integer> DATAGRAM_BYTES = Define.zeroOrRange("datagramBytes", 1200, 8972);

    /**
     * The unsent bytes that a channel may queue before sends return {@code BACK_PRESSURED}. Each message counts 4 bytes
     * extra.
     *
     * <p>A latest channel has extra room for two of the largest message. Lower this to bound how stale a queued message
     * can get.
     */
    public static final Setting<Integer> CHANNEL_QUEUE_BYTES = Define.range("channelQueueBytes", 1 << 18, 1, 1 << 30);

    /**
     * The most blocks that a peer may have in flight, or unpolled on one channel. Beyond it, reliable data waits and
     * unreliable data is dropped.
     *
     * <p>The window always holds two of the largest message, and the newest message of a latest channel is not dropped.
     * On a lossy path, allow three times bandwidth times RTT. UDT has a window of its own.
     */
    public static final Setting<Integer> WINDOW_BLOCKS = Define.range("windowBlocks", 4096, 32, 1 << 15);

    /**
     * The off-heap memory for all queued messages. It must be at least 6 times {@code maxMessageBytes}. See
     * docs/limits.md#the-pool. The default is 256 MiB, or 1/4 of the heap if less.
     *
     * <p>The least size grows in proportion to datagrams above 1,472 bytes. The memory is taken as needed. When it is
     * full, sends are {@code BACK_PRESSURED}, reliable data waits at its sender, and unreliable data is dropped.
     */
    public static final Setting<Long> MEMORY_BYTES =
            Define.range("memoryBytes", Math.min(1L << 28, Runtime.getRuntime().maxMemory() / 4), 1L << 18, 1L << 36);

    /**
     * The most messages a second that are polled from one peer, or 0 for no limit. Further messages wait, up to
     * {@code windowBlocks}.
     *
     * <p>A peer may send a quarter second's worth in a burst. Once the window is full, reliable messages slow their
     * sender and unreliable ones are dropped.
     */
    public static final Setting<Integer> INBOUND_MESSAGES_PER_SECOND =
            Define.range("inboundMessagesPerSecond", 0, 0, 1_000_000_000);

    /**
     * The most that one connection spends on repeats and parity, or 0 for neither. Beyond it, lost blocks wait for a
     * resend.
     */
    public static final Setting<Integer> REPEAT_BYTES_PER_SECOND =
            Define.range("repeatBytesPerSecond", 256_000, 0, 1 << 30);

    /**
     * The rate of the link that all connections share, in IP bytes, or 0 to measure it. Measuring briefly fills the
     * link's queue.
     *
     * <p>With a stated rate, the endpoint still slows down if the link carries less.
     */
    public static final Setting<Long> UPLINK_BYTES_PER_SECOND = Define.range("uplinkBytesPerSecond", 0L, 0L, 1L << 40);

    private Limits() {}
}
