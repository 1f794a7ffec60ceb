package io.tickwire.unconnected;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.SendResult;
import io.tickwire.Setting;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Define;
import io.tickwire.internal.unconnected.UnconnectedService;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reliable messages with no handshake, for server browsers and status queries. They are neither encrypted nor ordered,
 * and nothing proves who sent one. Any thread may call any method; none blocks, and a send copies the bytes before it
 * returns. Events come inside {@link Endpoint#poll}.
 *
 * <p>A send answers {@link SendResult#BACK_PRESSURED} while the address or the endpoint is out of memory or of message
 * ids; try again on a later tick. It throws {@link IllegalArgumentException} for an unresolved address or a message
 * above {@link #maxMessageBytes()}.
 */
public interface Unconnected {
    /** The size of the chunks that a message is cut into. 498 bytes cross any IPv4 path, and 1,222 any IPv6 path. */
    Setting<Integer> CHUNK_BYTES = Define.range("unconnectedChunkBytes", 498, 498, 1222);

    /**
     * How long a message may go unconfirmed before it is given up as {@code NOT_CONFIRMED}.
     *
     * <p>The time counts from its first chunk. A message that waits this long for its turn, while its address is
     * silent, is given up too. A receiver drops the chunks of an unfinished message after this time.
     */
    Setting<Duration> TIMEOUT = Define.range("unconnectedTimeout", ofSeconds(10), ofMillis(100), ofSeconds(20));

    /** The sending rate toward one address. */
    Setting<Integer> BYTES_PER_SECOND = Define.range("unconnectedBytesPerSecond", 1_000_000, 10_000, 1_000_000_000);

    /**
     * The off-heap memory for each direction. One address may use a quarter. Beyond it, sends are
     * {@code BACK_PRESSURED} and incoming chunks are dropped. The default is 32 MiB, or 1/16 of the heap if less.
     *
     * <p>It is taken as needed. A full receiver may also discard unfinished messages. What it drops is resent.
     */
    Setting<Integer> MEMORY_BYTES = Define.range(
            "unconnectedMemoryBytes",
            (int) Math.max(1 << 21, Math.min(1 << 25, Runtime.getRuntime().maxMemory() / 16)),
            1 << 21,
            1 << 28);

    /**
     * The most addresses that are remembered. Beyond it, the one that has been silent longest is forgotten.
     *
     * <p>Any address is forgotten after 60 s of silence. Its message ids stay reserved.
     */
    Setting<Integer> MAX_ADDRESSES = Define.range("unconnectedMaxAddresses", 8192, 1, 1 << 20);

    /**
     * The most message ids in use or reserved, in each direction. This limits the message rate: see
     * docs/unconnected.md#overload. The default is 262,144, or 1/1024 of the heap if less, but at least 131,072.
     *
     * <p>It counts the ids of all addresses. Beyond it, a send is {@code BACK_PRESSURED}, and incoming messages and
     * replies are dropped at random.
     */
    Setting<Integer> MAX_IDS = Define.range(
            "unconnectedMaxIds",
            (int) Math.max(1 << 17, Math.min(1 << 18, Runtime.getRuntime().maxMemory() / 1024)),
            1,
            1 << 24);

    /** The size of the largest description for {@link #advertise}. */
    int MAX_DESCRIPTION_BYTES = 1024;

    /**
     * Turns unconnected messages on, until the endpoint closes. A server uses its listening port, and a client binds a
     * free one.
     *
     * @throws IllegalStateException if they are on already
     */
    static Unconnected on(Endpoint endpoint, UnconnectedHandler handler) {
        return UnconnectedService.start(ServiceContext.of(endpoint), handler);
    }

    /** Sends a whole array, with a tag for its receipt or {@link Connection#NO_RECEIPT}. */
    default SendResult send(InetSocketAddress to, byte[] bytes, long tag) {
        return request(to, bytes, 0, tag);
    }

    /** Sends part of a buffer, with a tag for its receipt or {@link Connection#NO_RECEIPT}. */
    default SendResult send(InetSocketAddress to, DirectBuffer buffer, int offset, int length, long tag) {
        return request(to, buffer, offset, length, 0, tag);
    }

    /** Is like {@link #request(InetSocketAddress, DirectBuffer, int, int, int, long)} for a whole array. */
    SendResult request(InetSocketAddress to, byte[] bytes, int replyBytes, long tag);

    /**
     * Sends a message with enough padding for the receiver to {@link UnconnectedMessage#reply reply} with
     * {@code replyBytes}, which costs a little over a third of that. The reply is a message like any other, so put a
     * number of your own in both to match them.
     */
    SendResult request(InetSocketAddress to, DirectBuffer buffer, int offset, int length, int replyBytes, long tag);

    /** Returns the size of the largest message that this end sends: 255 chunks. */
    int maxMessageBytes();

    /** Answers discovery with a copy of {@code description} from now on, or stops answering if it is null. */
    void advertise(byte @Nullable [] description);

    /**
     * Also hears what is sent to a multicast group on this port, on every interface. An interface that cannot join is
     * named in the log. The result completes inside a later poll, and fails if none could.
     */
    CompletableFuture<Void> joinGroup(InetAddress group);

    /**
     * Asks a broadcast, multicast or single address for servers, several times within {@code duration}. A multicast
     * group or 255.255.255.255 is asked on every interface. The result lists up to 1,024, nearest first. It completes
     * inside a poll, so do not wait for it on the polling thread, and it fails with an {@link java.io.IOException} if
     * no query could be sent.
     */
    CompletableFuture<List<DiscoveredServer>> discover(InetSocketAddress target, Duration duration);
}
