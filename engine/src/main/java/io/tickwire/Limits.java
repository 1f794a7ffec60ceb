package io.tickwire;

import io.tickwire.internal.support.Define;

/** Settings that bound sizes, memory and rates. */
public final class Limits {
    /**
     * The most connections that a server holds, with the joins that await {@code onJoin}. Further clients get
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
     * The largest message that the handler is given, where that should be less than {@code maxMessageBytes}. A peer
     * that sends a larger one is closed as {@code INCOMPATIBLE}, with the limit in the reason. Sends, transfers and UDT
     * streams are not affected.
     */
    public static final Setting<Integer> MAX_INBOUND_MESSAGE_BYTES =
            Define.range("maxInboundMessageBytes", 1 << 23, 1, 1 << 23);

    /**
     * The largest message sent or accepted. The lower value of the two ends holds. A larger send throws, or answers
     * {@code TOO_LARGE} if only the peer's limit is lower. A UDT receiver ends with {@code INCOMPATIBLE}.
     */
    public static final Setting<Integer> MAX_MESSAGE_BYTES = Define.range("maxMessageBytes", 1 << 20, 1, 1 << 23);

    /**
     * The largest datagram, or 0 to start at 1,200 bytes and probe up to 1,472. Any other size is tried in the
     * handshake already. The lower value of the two ends holds. Larger messages are fragmented, and a larger datagram
     * is dropped. See docs/wire-native.md#datagram-size.
     */
    public static final Setting<Integer> DATAGRAM_BYTES = Define.zeroOrRange("datagramBytes", 1200, 8972);

    /**
     * The unsent bytes, with 4 for each message, at which a channel answers {@code BACK_PRESSURED}. A latest channel
     * has room for two of the largest message more. Lower it to bound how stale a queued message can get.
     */
    public static final Setting<Integer> CHANNEL_QUEUE_BYTES = Define.range("channelQueueBytes", 1 << 18, 1, 1 << 30);

    /**
     * The blocks, of up to a datagram each, that a native peer may have in flight or unpolled on one channel, but never
     * less than two of the largest message. Beyond it reliable data waits, and unreliable data is dropped, except the
     * newest message of a latest channel. Allow three times bandwidth times RTT on a lossy path.
     */
    public static final Setting<Integer> WINDOW_BLOCKS = Define.range("windowBlocks", 4096, 32, 1 << 15);

    /**
     * The off-heap pool for all queued messages, taken as needed. It must be at least 6 times {@code maxMessageBytes},
     * and more in proportion to datagrams above 1,472 bytes. When it is full, sends are {@code BACK_PRESSURED},
     * reliable data waits at its sender, and unreliable data is dropped. See docs/limits.md#the-pool. The default is
     * 256 MiB, or 1/4 of the heap if less.
     */
    public static final Setting<Long> MEMORY_BYTES =
            Define.range("memoryBytes", Math.min(1L << 28, Runtime.getRuntime().maxMemory() / 4), 1L << 18, 1L << 36);

    /**
     * The most messages a second that are polled from one peer, after a burst of a quarter second's, or 0 for no limit.
     * Beyond it reliable messages wait, which slows their sender, and unreliable ones are dropped once the window is
     * full.
     */
    public static final Setting<Integer> INBOUND_MESSAGES_PER_SECOND =
            Define.range("inboundMessagesPerSecond", 0, 0, 1_000_000_000);

    /**
     * The most bytes a second that a native connection spends on repeats and parity, or 0 for neither. Beyond it a
     * block is resent only once it is known to be lost.
     */
    public static final Setting<Integer> REPEAT_BYTES_PER_SECOND =
            Define.range("repeatBytesPerSecond", 256_000, 0, 1 << 30);

    /**
     * The rate of the link that all connections leave by, in IP bytes, or 0 to find it out. Stating it spares the
     * players the moments of queueing that finding it takes. The endpoint still slows down if the link gives less.
     */
    public static final Setting<Long> UPLINK_BYTES_PER_SECOND = Define.range("uplinkBytesPerSecond", 0L, 0L, 1L << 40);

    private Limits() {}
}
