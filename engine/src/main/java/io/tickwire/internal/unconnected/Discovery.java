package io.tickwire.internal.unconnected;

import io.tickwire.Connection;
import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.codec.chunked.DiscoveryMessage;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Time;
import io.tickwire.unconnected.DiscoveredServer;
import io.tickwire.unconnected.Unconnected;
import io.tickwire.unconnected.UnconnectedMessage;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Answers queries for this server and runs searches for others. It runs on the agent, so no answer waits for a poll.
 */
final class Discovery {
    private static final int MAX_MESSAGE_BYTES = DiscoveryMessage.HEADER_BYTES + Unconnected.MAX_DESCRIPTION_BYTES;

    private final ServiceContext context;
    private final OutboundQueue outbound;
    private final ChunkedPacketWriter writer;
    private final List<DiscoverySearch> searches = new ArrayList<>();
    private final UnsafeBuffer message = new UnsafeBuffer(new byte[MAX_MESSAGE_BYTES]);
    private final int[] offsets = new int[ChunkedPacket.MAX_CHUNKS + 2];
    private volatile byte @Nullable [] description;

    Discovery(ServiceContext context, OutboundQueue outbound, ChunkedPacketWriter writer) {
        this.context = context;
        this.outbound = outbound;
        this.writer = writer;
    }

    /** Any thread may call. */
    void advertise(byte @Nullable [] text) {
        if (text != null) {
            Require.between("description length", text.length, 0, Unconnected.MAX_DESCRIPTION_BYTES);
        }
        description = text == null ? null : text.clone();
    }

    void search(
            InetSocketAddress target,
            long durationNs,
            Supplier<Receiver> receivers,
            CompletableFuture<List<DiscoveredServer>> result) {
        List<Route> routes = new ArrayList<>();
        try {
            List<InetAddress> sources = sourcesFor(target.getAddress());
            for (InetAddress source : sources) {
                try {
                    routes.add(open(new InetSocketAddress(source, 0), target, receivers.get()));
                } catch (IOException notUsable) { // Such as an IPv6 address that is still being checked for duplicates.
                    context.host().log().warn("cannot search from " + source.getHostAddress(), notUsable);
                }
            }
            // Some systems send an IPv4 broadcast by their routes alone, so that way is always tried too.
            if (routes.isEmpty() || target.getAddress() instanceof Inet4Address) {
                routes.add(open(new InetSocketAddress(0), target, receivers.get()));
            }
            long nonce = context.host().random().nextLong();
            searches.add(new DiscoverySearch(routes, sources, nonce, context.nowNs(), durationNs, result));
        } catch (IOException failure) {
            routes.forEach(route -> route.socket().close());
            context.onPoller(() -> result.completeExceptionally(failure));
        }
    }

    /** A target that names no link would go out only by the default route, so it is asked from every interface. */
    private List<InetAddress> sourcesFor(InetAddress target) throws IOException {
        boolean namesNoLink = target instanceof Inet6Address ipv6
                ? ipv6.isMulticastAddress() && ipv6.getScopeId() == 0
                : target.isMulticastAddress() || target.getHostAddress().equals("255.255.255.255");
        return namesNoLink ? context.network().sourcesFor(target) : List.of();
    }

    private Route open(InetSocketAddress source, InetSocketAddress target, Receiver receiver) throws IOException {
        Socket socket = context.bind(source, receiver);
        try {
            socket.enableBroadcast();
        } catch (IOException failure) {
            socket.close();
            throw failure;
        }
        return Route.to(target, socket);
    }

    /** Takes a whole message if it belongs to discovery, and tells whether it did. */
    boolean onMessage(InboundMessage inbound, long nowNs) {
        if (inbound.length > MAX_MESSAGE_BYTES) {
            return false;
        }
        inbound.copyTo(message, offsets);
        if (!DiscoveryMessage.hasPrefix(message, inbound.length)) {
            return false;
        }
        int kind = DiscoveryMessage.kind(message, inbound.length);
        if (kind == DiscoveryMessage.QUERY && answer(inbound, nowNs)) {
            context.counters().increment(Count.DISCOVERY_ANSWERED);
        } else if (kind != DiscoveryMessage.ANSWER || !collect(inbound, nowNs)) {
            context.counters().increment(Count.DISCOVERY_IGNORED);
        }
        return true;
    }

    int doWork(long nowNs) {
        int count = 0;
        for (int i = searches.size() - 1; i >= 0; i--) {
            DiscoverySearch search = searches.get(i);
            if (search.nextWorkNs() <= nowNs) {
                count++;
                if (!search.ask(writer, nowNs)) {
                    context.onPoller(searches.remove(i).end());
                }
            }
        }
        return count;
    }

    long nextWorkNs() {
        long nextNs = Time.NEVER;
        for (int i = 0; i < searches.size(); i++) {
            nextNs = Math.min(nextNs, searches.get(i).nextWorkNs());
        }
        return nextNs;
    }

    void close() {
        searches.forEach(search -> context.onPoller(search.end()));
        searches.clear();
    }

    private boolean answer(InboundMessage query, long nowNs) {
        byte[] text = description;
        if (text == null || !query.peer().isOnMainSocket) {
            return false;
        }
        int offset = DiscoveryMessage.write(message, 0, DiscoveryMessage.ANSWER, DiscoveryMessage.nonce(message));
        message.putBytes(offset, text);
        return outbound.reply(query, message, 0, offset + text.length, Connection.NO_RECEIPT, nowNs)
                == UnconnectedMessage.ReplyResult.QUEUED;
    }

    private boolean collect(InboundMessage answer, long nowNs) {
        for (int i = 0; i < searches.size(); i++) {
            if (searches.get(i).onAnswer(answer.peer().address, message, answer.length, nowNs)) {
                return true;
            }
        }
        return false;
    }
}
