package io.tickwire.internal.unconnected;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNull;

import io.tickwire.SendResult;
import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.memory.BlockPool;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Settings;
import io.tickwire.unconnected.DiscoveredServer;
import io.tickwire.unconnected.Unconnected;
import io.tickwire.unconnected.UnconnectedHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Wires the parts of unconnected messaging to an endpoint's agent, and takes the application's calls. */
public final class UnconnectedService implements Unconnected, Service {
    /** Each socket has its own ids and credit, and so a number in the keys. Those of searches count up from this. */
    static final int MAIN_SOCKET = 0;

    private static final int BUDGET = 256;

    private final ServiceContext context;
    private final TableKeys keys;
    private final OutboundQueue outbound;
    private final ChunkedPacketWriter writer;
    private final ChunkReassembler reassembler;
    private final UnconnectedDispatcher dispatcher;
    private final ChunkSender sender;
    private final AddressTable peers;
    private final Discovery discovery;
    private final AtomicBoolean started = new AtomicBoolean();
    private @Nullable Socket socket;
    private int searchSockets;
    private long nowNs;
    private volatile boolean closed;

    private UnconnectedService(ServiceContext context, UnconnectedHandler handler) {
        this.context = context;
        Settings settings = context.settings();
        Counters counters = context.counters();
        RandomGenerator random = context.host().random();
        keys = new TableKeys(random.nextLong());
        outbound = new OutboundQueue(settings, keys, random.nextLong());
        writer = new ChunkedPacketWriter(settings.get(CHUNK_BYTES));
        BlockPool inboundPool = new BlockPool(ChunkReassembler.BLOCK_BYTES, settings.get(MEMORY_BYTES));
        reassembler = new ChunkReassembler(settings, counters, inboundPool, random.nextLong(), writer, this::onWhole);
        dispatcher = new UnconnectedDispatcher(context, handler, outbound, reassembler.capacity(), () -> closed);
        sender = new ChunkSender(context, outbound, writer, dispatcher::add);
        peers = new AddressTable(settings.get(MAX_ADDRESSES), random, counters, this::forget);
        discovery = new Discovery(context, outbound, writer);
    }

    public static Unconnected start(ServiceContext context, UnconnectedHandler handler) {
        requireNonNull(handler, "handler");
        UnconnectedService service =
                context.singleton(UnconnectedService.class, () -> new UnconnectedService(context, handler));
        if (service.started.getAndSet(true)) {
            throw new IllegalStateException("unconnected messages are already on for this endpoint");
        }
        context.add(service);
        return service;
    }

    @Override
    public SendResult request(InetSocketAddress to, byte[] bytes, int replyBytes, long tag) {
        return offer(to, bytes, 0, bytes.length, replyBytes, tag);
    }

    @Override
    public SendResult request(
            InetSocketAddress to, DirectBuffer buffer, int offset, int length, int replyBytes, long tag) {
        return offer(to, buffer, offset, length, replyBytes, tag);
    }

    private SendResult offer(InetSocketAddress to, Object source, int offset, int length, int replyBytes, long tag) {
        if (closed) {
            return SendResult.CLOSED;
        }
        if (!outbound.request(requireSendable(to), source, offset, length, replyBytes, tag)) {
            return SendResult.BACK_PRESSURED;
        }
        context.wakeAgent();
        return SendResult.QUEUED;
    }

    private static InetSocketAddress requireSendable(InetSocketAddress to) {
        if (to.isUnresolved() || to.getPort() == 0) {
            throw new IllegalArgumentException("cannot send to " + to + ": it needs a resolved address and a port");
        }
        return to;
    }

    @Override
    public int maxMessageBytes() {
        return outbound.maxMessageBytes();
    }

    @Override
    public void advertise(byte @Nullable [] description) {
        discovery.advertise(description);
    }

    @Override
    public CompletableFuture<Void> joinGroup(InetAddress group) {
        if (!group.isMulticastAddress()) {
            throw new IllegalArgumentException(group.getHostAddress() + " is not a multicast address");
        }
        return onAgent(result -> {
            try {
                socket().joinGroup(group);
                context.onPoller(() -> result.complete(null));
            } catch (IOException failure) {
                context.onPoller(() -> result.completeExceptionally(failure));
            }
        });
    }

    @Override
    public CompletableFuture<List<DiscoveredServer>> discover(InetSocketAddress target, Duration duration) {
        requireSendable(target);
        Require.between("duration", duration, ofMillis(1), ofMinutes(1));
        return onAgent(
                result -> discovery.search(target, duration.toNanos(), () -> receiverFor(++searchSockets), result));
    }

    private <T> CompletableFuture<T> onAgent(Consumer<CompletableFuture<T>> command) {
        CompletableFuture<T> result = new CompletableFuture<>();
        if (!context.onAgent(() -> command.accept(result))) {
            result.completeExceptionally(new IOException("the endpoint is closed"));
        }
        return result;
    }

    @Override
    public boolean onDatagram(Datagram datagram, long nowNs) {
        if (!ChunkedPacket.hasMagic(datagram.buffer, 0, datagram.length())) {
            return false;
        }
        receive(datagram, MAIN_SOCKET, nowNs);
        return true;
    }

    private Receiver receiverFor(int socketNumber) {
        return datagram -> receive(datagram, socketNumber, context.nowNs());
    }

    private void receive(Datagram datagram, int socketNumber, long nowNs) {
        this.nowNs = nowNs;
        DirectBuffer buffer = datagram.buffer;
        int end = ChunkedPacket.endOfPackets(buffer, 0, datagram.length());
        if (end < 0) {
            context.counters().increment(Count.UNCONNECTED_MALFORMED);
            return;
        }
        AddressState peer = peers.touch(keys.of(datagram.route.remote, socketNumber), datagram.route, nowNs);
        if (peer == null) {
            context.counters().increment(Count.UNCONNECTED_NO_ROOM);
            return;
        }
        peer.route.set(datagram.route);
        peer.isOnMainSocket = socketNumber == MAIN_SOCKET;
        peer.credit.earn(datagram.length());
        writer.begin(peer.route);
        reassembler.beginDatagram();
        for (int offset = 0; offset < end; offset = ChunkedPacket.next(buffer, offset)) {
            onPacket(peer, buffer, offset, end < datagram.length());
        }
        writer.flush();
    }

    private void onPacket(AddressState peer, DirectBuffer buffer, int offset, boolean padded) {
        int id = ChunkedPacket.id(buffer, offset);
        switch (ChunkedPacket.kind(buffer, offset)) {
            case CHUNK -> reassembler.onChunk(peer, buffer, offset, padded, nowNs);
            case PLEASE_CONFIRM -> reassembler.onPleaseConfirm(peer, id, nowNs);
            case CONFIRMATION -> sender.onConfirmation(peer, id, nowNs);
            case RESEND_CHUNK, RESEND_ALL ->
                sender.onResendRequest(
                        peer,
                        id,
                        ChunkedPacket.numerator(buffer, offset),
                        ChunkedPacket.denominator(buffer, offset),
                        nowNs);
            case INVALID -> throw new AssertionError("the datagram was checked");
        }
    }

    private void onWhole(InboundMessage message) {
        if (discovery.onMessage(message, nowNs)) {
            reassembler.onHandled(message);
        } else if (message.peer().isOnMainSocket) {
            dispatcher.add(message);
        } else {
            context.counters().increment(Count.UNCONNECTED_STRAYS);
            reassembler.release(message);
        }
    }

    @Override
    public int doWork(long nowNs) {
        this.nowNs = nowNs;
        int count = confirmHandled(BUDGET);
        for (int i = 0; i < BUDGET; i++, count++) {
            OutboundMessage message = outbound.poll();
            if (message == null) {
                break;
            }
            accept(message);
        }
        return count
                + sender.doWork(nowNs, BUDGET)
                + discovery.doWork(nowNs)
                + reassembler.expire(nowNs, BUDGET)
                + peers.expire(nowNs, BUDGET);
    }

    private int confirmHandled(int budget) {
        int count = 0;
        for (; count < budget; count++) {
            InboundMessage message = dispatcher.pollHandled();
            if (message == null) {
                break;
            }
            writer.begin(message.peer().route);
            reassembler.onHandled(message);
        }
        writer.flush();
        return count;
    }

    private void accept(OutboundMessage message) {
        AddressState peer = null;
        try {
            message.route.socket(socket());
            peer = peers.touch(message.peerKey, message.route, nowNs);
        } catch (IOException failure) {
            context.host().log().warn("cannot bind a socket for unconnected messages", failure);
        }
        if (peer == null) {
            outbound.releaseId(message.peerKey);
            message.confirmed = false;
            dispatcher.add(message);
        } else {
            sender.add(peer, message, nowNs);
        }
    }

    private Socket socket() throws IOException {
        if (socket == null) {
            Socket listening = context.listeningSocket();
            socket = listening != null ? listening : context.bind(new InetSocketAddress(0), receiverFor(MAIN_SOCKET));
        }
        return socket;
    }

    private void forget(AddressState peer) {
        reassembler.forget(peer);
        sender.forget(peer, nowNs);
    }

    @Override
    public long nextWorkNs() {
        if (!outbound.isEmpty() || dispatcher.hasHandled()) {
            return 0;
        }
        return Math.min(
                Math.min(sender.nextWorkNs(), discovery.nextWorkNs()),
                Math.min(reassembler.nextExpiryNs(), peers.nextExpiryNs()));
    }

    @Override
    public int poll(int limit) {
        return dispatcher.poll(limit);
    }

    @Override
    public void close() {
        confirmHandled(Integer.MAX_VALUE);
        discovery.close();
        peers.forgetAll();
        outbound.close();
        reassembler.close();
        closed = true;
        context.wakePoller();
    }
}
