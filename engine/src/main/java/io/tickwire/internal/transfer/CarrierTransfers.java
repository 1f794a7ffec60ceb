package io.tickwire.internal.transfer;

import static java.util.Objects.requireNonNull;

import io.tickwire.Setting;
import io.tickwire.internal.service.Callback;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.internal.transfer.common.TransferPacketWriter;
import io.tickwire.internal.transfer.file.DiskQueue;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.Carrier;
import io.tickwire.transfer.PacketSender;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Transfers that the application drives with packets and ticks. */
public final class CarrierTransfers<P extends PacketSender> extends AbstractTransfers<P> implements Carrier<P> {
    /** Collects a carrier's settings. */
    public static final class CarrierBuilder implements Carrier.Builder {
        private Settings settings = Settings.DEFAULTS;
        private @Nullable Executor fileExecutor;

        @Override
        public <T> CarrierBuilder set(Setting<T> setting, T value) {
            settings = settings.with(setting, value);
            return this;
        }

        @Override
        public CarrierBuilder fileExecutor(Executor executor) {
            fileExecutor = requireNonNull(executor, "executor");
            return this;
        }

        @Override
        public <Q extends PacketSender> Carrier<Q> build() {
            return build(new SecureRandom());
        }

        <Q extends PacketSender> Carrier<Q> build(RandomGenerator random) {
            return new CarrierTransfers<>(
                    settings, fileExecutor == null ? DiskQueue.ownThread() : fileExecutor, random);
        }
    }

    private final class SenderLink implements TransferLink {
        private final PacketSender sender;
        private final int maxPacketBytes;

        SenderLink(PacketSender sender) {
            maxPacketBytes = sender.maxPacketBytes();
            this.sender = sender;
        }

        @Override
        public boolean send(TrafficClass trafficClass, DirectBuffer packet, int length) {
            lent.wrap(lentBytes, 0, length);
            lent.putBytes(0, packet, 0, length);
            try {
                return sender.send(lent, 0, length);
            } catch (RuntimeException e) {
                // Treated as a lost packet: an exception in the middle of an ending would skip the final callback.
                onCallbackError(e);
                return true;
            } finally {
                Arrays.fill(lentBytes.array(), 0, length, (byte) 0);
                lent.wrap(lentBytes, 0, 0);
            }
        }

        @Override
        public int maxPacketBytes() {
            return maxPacketBytes;
        }

        @Override
        public long queuedBytes() {
            return sender.queuedBytes();
        }

        @Override
        public void post(Callback callback) {
            enqueue(callback);
        }
    }

    private final Counters counters = new Counters();

    private final Queue<Runnable> callbacks = new ConcurrentLinkedQueue<>();
    private final AtomicLong warnings = new AtomicLong();

    // A sender sees a copy of its packet, since the buffer behind a view would show other peers' earlier packets.
    private final ByteBuffer lentBytes = ByteBuffer.allocate(TransferPacketWriter.MAX_PACKET_BYTES);
    private final UnsafeBuffer lent = new UnsafeBuffer(lentBytes);

    private final TransferEngine<P> engine;

    private boolean clockStarted;
    private long originNs;
    private boolean driving;
    private volatile boolean closed;

    private CarrierTransfers(Settings settings, Executor fileExecutor, RandomGenerator random) {
        engine = new TransferEngine<>(
                new TransferContext(settings, counters, this::warn, fileExecutor, () -> {}), SenderLink::new, random);
    }

    @Override
    TransferEngine<P> engine() {
        return engine;
    }

    @Override
    void check(P peer) {
        Require.between("maxPacketBytes", peer.maxPacketBytes(), PacketSender.MIN_PACKET_BYTES, Integer.MAX_VALUE >> 3);
    }

    @Override
    public void onPacket(P peer, DirectBuffer packet, int offset, int length, long nowNs) {
        check(peer);
        packet.boundsCheck(offset, length);
        if (!enter()) {
            return;
        }
        try {
            setTime(nowNs);
            engine.onPacket(peer, packet, offset, length);
            // If that made an offer, its answer need not wait for a tick.
            runCallbacks();
            engine.context.runCommands();
        } finally {
            leave();
        }
    }

    @Override
    public void tick(long nowNs) {
        if (!enter()) {
            return;
        }
        try {
            setTime(nowNs);
            int work;
            do {
                work = engine.tick();
            } while (work > 0);
        } finally {
            leave();
        }
    }

    @Override
    public void disconnect(P peer) {
        if (enter()) {
            try {
                engine.context.runCommands();
                engine.disconnect(peer, TransferContext.local(AbortReason.Cause.DISCONNECTED, ""));
            } finally {
                leave();
            }
        }
    }

    @Override
    public Map<String, Long> counters() {
        return counters.snapshot(Count::isOnCarriers);
    }

    @Override
    public void close() {
        if (enter()) {
            try {
                engine.close();
                runCallbacks();
            } finally {
                closed = true;
                leave();
            }
        }
    }

    private boolean enter() {
        if (driving) {
            throw new IllegalStateException(
                    "a carrier cannot be driven from its own callback or PacketSender, nor by two threads at once");
        }
        driving = !closed;
        return driving;
    }

    private void leave() {
        try {
            runCallbacks();
        } finally {
            driving = false;
        }
    }

    private void setTime(long nowNs) {
        if (!clockStarted) {
            clockStarted = true;
            originNs = nowNs;
        }
        engine.context.nowNs = Math.max(engine.context.nowNs, nowNs - originNs + Time.START_NS);
    }

    @Override
    void post(P peer, Callback callback) {
        enqueue(callback);
    }

    private void enqueue(Runnable callback) {
        callbacks.add(callback);
        if (closed) {
            runCallbacks();
        }
    }

    private void runCallbacks() {
        for (Runnable callback; (callback = callbacks.poll()) != null; ) {
            try {
                callback.run();
            } catch (RuntimeException e) {
                onCallbackError(e);
            }
        }
    }

    private void onCallbackError(RuntimeException error) {
        counters.increment(Count.TRANSFER_CALLBACK_ERRORS);
        warn("a transfer callback threw", error);
    }

    /** Logs the first warning, the second, the fourth and so on. */
    private void warn(String message, @Nullable Throwable cause) {
        if (Long.bitCount(warnings.incrementAndGet()) == 1) {
            System.getLogger("io.tickwire").log(Level.WARNING, message, cause);
        }
    }
}
