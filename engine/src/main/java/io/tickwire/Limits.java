package io.tickwire;

import io.tickwire.internal.support.Define;

/** Settings that bound sizes, memory and rates. */
public final class Limits {
    /** The most connections that a server holds; further clients are refused as "server full". */
    public static final Setting<Integer> MAX_CONNECTIONS = Define.range("maxConnections", 10_000, 1, 1 << 20);

    /**
     * The heap that a server may fill with connections and joins; further clients are refused as "server full". The
     * default is half of the maximum heap.
     */
    public static final Setting<Long> CONNECTION_HEAP_BYTES = Define.range(
            "connectionHeapBytes", Math.min(1L << 36, Runtime.getRuntime().maxMemory() / 2), 1L << 20, 1L << 40);

    /**
     * The largest message that the handler is given, where that should be less than {@link #MAX_MESSAGE_BYTES}. A peer
     * that sends a larger one is closed as {@link CloseReason.Cause#INCOMPATIBLE}. What this end sends is not affected.
     */
    public static final Setting<Integer> MAX_INBOUND_MESSAGE_BYTES =
            Define.range("maxInboundMessageBytes", 1 << 23, 1, 1 << 23);

    /** The largest message sent or accepted. The lower value of the two ends holds. */
    public static final Setting<Integer> MAX_MESSAGE_BYTES = Define.range("maxMessageBytes", 1 << 20, 1, 1 << 23);

    /**
     * The largest datagram, or 0 to find it out: a connection then starts at 1,200 bytes, which cross any IPv6 path,
     * and probes up to 1,472. A size from 1,200 to 8,972 is never exceeded, and is tried in the handshake already.
     */
    public static final Setting<Integer> DATAGRAM_BYTES = Define.zeroOrRange("datagramBytes", 1200, 8972);

    /** The unsent bytes at which a channel back-pressures. Lower it to bound how stale a queued message can get. */
    public static final Setting<Integer> CHANNEL_QUEUE_BYTES = Define.range("channelQueueBytes", 1 << 18, 1, 1 << 30);

    /**
     * The blocks, of up to a datagram each, that a peer may have on their way or unpolled on one channel. Allow three
     * times bandwidth times RTT on a lossy path. The window is never less than two of the largest message.
     */
    public static final Setting<Integer> WINDOW_BLOCKS = Define.range("windowBlocks", 4096, 32, 1 << 15);

    /**
     * The off-heap memory for all queued messages, taken as needed. The default is 256 MiB, or a quarter of the maximum
     * heap if that is less, since the JVM caps direct memory at the heap's size.
     */
    public static final Setting<Long> MEMORY_BYTES =
            Define.range("memoryBytes", Math.min(1L << 28, Runtime.getRuntime().maxMemory() / 4), 1L << 18, 1L << 36);

    /**
     * The size of the queue from application threads to the agent: a power of two. What does not fit crosses in pooled
     * blocks, which is slower.
     */
    public static final Setting<Integer> SEND_QUEUE_BYTES = Define.powerOfTwo("sendQueueBytes", 1 << 20, 1 << 17);

    /** The same for each room that {@link Endpoint#newRoom()} makes. */
    public static final Setting<Integer> ROOM_SEND_QUEUE_BYTES =
            Define.powerOfTwo("roomSendQueueBytes", 1 << 18, 1 << 17);

    /**
     * The most messages a second that one peer may have polled, or 0 for no limit. Beyond it reliable messages wait,
     * which slows their sender, and unreliable ones are dropped once the window is full.
     */
    public static final Setting<Integer> INBOUND_MESSAGES_PER_SECOND =
            Define.range("inboundMessagesPerSecond", 0, 0, 1_000_000_000);

    /** The most bytes a second that one connection spends on repeats and parity, or 0 for neither. */
    public static final Setting<Integer> REPEAT_BYTES_PER_SECOND =
            Define.range("repeatBytesPerSecond", 256_000, 0, 1 << 30);

    private Limits() {}
}
