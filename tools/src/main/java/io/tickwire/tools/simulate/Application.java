package io.tickwire.tools.simulate;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.ErrorAction;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.Redirect;
import io.tickwire.Security;
import io.tickwire.Setting;
import io.tickwire.Threading;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.sim.SimHost;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** One run of an application: an endpoint with random settings, and a game loop that is at times slow or throws. */
final class Application implements Handler {
    static final int LEAST_MESSAGE_LIMIT = 6000;

    final SimHost host;
    final Endpoint endpoint;
    /** The endpoint without any planted fault, for its services. */
    final Endpoint engine;

    /** The setting, which a large message limit can raise. */
    final int windowBlocks;

    final List<End> ends = new ArrayList<>();

    private final World world;
    private final Dice dice;
    private final Referee referee;
    private final String name;
    private final long memoryBytes;
    private final int pollLimit;
    private final int messagesPerTick;
    private final boolean moody;
    private final Blunders blunders;
    private long busyUntilNs;
    private int answersDue;
    private @Nullable DirectBuffer lastLent;
    private boolean crashed;
    private boolean shutDown;

    Application(World world, SimHost host, String name, Function<Endpoint.Builder, Endpoint> start) {
        this.world = world;
        this.dice = world.dice;
        this.referee = world.referee;
        this.host = host;
        this.name = name;
        memoryBytes = dice.scale(1 << 19, 1 << 25);
        pollLimit = dice.scale(4, 4096);
        messagesPerTick = dice.scale(1, 12);
        moody = dice.oneIn(2);
        blunders = new Blunders(world, this);
        windowBlocks = dice.scale(32, 4096);
        engine = start.apply(describe());
        endpoint = world.tamper.apply(engine);
        host.every(dice.millis(8, 50), this::tick);
    }

    private Endpoint.Builder describe() {
        Endpoint.Builder builder = host.builder(World.PROTOCOL);
        set(builder, SessionContext.FIRST_SEQUENCE, world.firstSequence);
        set(builder, Limits.MEMORY_BYTES, memoryBytes);
        int datagramBytes = dice.pick(List.of(1200, 1200, 1472, 4000));
        // A peer may have one unfinished message on each reliable channel, and all must fit.
        long fittingBytes = memoryBytes / (datagramBytes > 1472 ? 60 : 20);
        set(builder, Limits.MAX_MESSAGE_BYTES, (int) Math.min(fittingBytes, dice.scale(LEAST_MESSAGE_LIMIT, 200_000)));
        set(builder, Limits.MAX_CONNECTIONS, dice.scale(world.crowded ? 8 : 2, 64));
        set(builder, Limits.WINDOW_BLOCKS, windowBlocks);
        set(builder, Limits.CHANNEL_QUEUE_BYTES, dice.scale(500, 1 << 19));

        set(builder, Limits.DATAGRAM_BYTES, datagramBytes);
        set(builder, Limits.INBOUND_MESSAGES_PER_SECOND, dice.oneIn(8) ? dice.scale(200, 2000) : 0);
        if (world.crowded && world.isServer(this) && dice.oneIn(3)) {
            // The operator may be wrong either way.
            set(builder, Limits.UPLINK_BYTES_PER_SECOND, (long) dice.scale(50_000, 2_000_000));
        }
        set(builder, Security.ALLOW_AES_GCM, true);
        Threading threading = dice.oneIn(3) ? Threading.CALLER : Threading.OWN_THREAD;
        boolean manualFlush = dice.oneIn(2);
        referee.note(name, "starts with", threading, manualFlush ? "and manual flush" : "");
        return (manualFlush ? builder.manualFlush() : builder).threading(threading);
    }

    private <T> void set(Endpoint.Builder builder, Setting<T> setting, T value) {
        referee.note(name, "sets", setting.name(), value);
        builder.set(setting, value);
    }

    private void tick() {
        if (world.sim.nowNs() >= busyUntilNs) {
            blunders.watch(() -> endpoint.poll(this, world.isStormy() ? pollLimit : Integer.MAX_VALUE));
            boolean stillLent = lastLent != null && lastLent.capacity() > 0;
            referee.check(!stillLent, Rule.LENT_BUFFERS, name, "can read a message after its handler");
            for (End end : ends) {
                if (end.stream != null) {
                    end.stream.readAll();
                }
            }
        }
        if (world.isStormy()) {
            ends.stream().filter(End::isOpen).forEach(this::sendSome);
        }
        endpoint.flush();
        long inUse = endpoint.memoryInUseBytes();
        referee.check(inUse >= 0 && inUse <= memoryBytes, Rule.MEMORY_BOUND, name, "holds", inUse, "bytes");
    }

    private void sendSome(End end) {
        int count = dice.oneIn(100) ? 200 : dice.between(0, messagesPerTick);
        for (int i = 0; i < count && world.bytesLeft > 0; i++) {
            world.bytesLeft -= end.sendOne();
        }
    }

    void stopPolling(Duration length) {
        busyUntilNs = world.sim.nowNs() + length.toNanos();
    }

    void crash() {
        crashed = true;
        host.crash();
    }

    boolean hasCrashed() {
        return crashed;
    }

    /** Closes the endpoint. The loop goes on, to poll the last events. */
    void shutDown() {
        shutDown = true;
        endpoint.close();
    }

    boolean isShutDown() {
        return shutDown;
    }

    boolean isRunning() {
        return !crashed && !shutDown;
    }

    @Override
    public void onJoin(JoinRequest request) {
        byte[] payload = request.payload();
        End end = world.newEnd(
                this, payload.length > 0 ? ByteBuffer.wrap(payload).getInt() : world.udtClients.dialIdOf(request));
        if (world.matchmaker != null) {
            world.matchmaker.onJoin(end, request);
        }
        if (isInAMood(10)) {
            request.refuse("not now");
        } else if (isInAMood(4)) {
            answersDue++;
            world.sim.after(dice.oneIn(6) ? dice.millis(9000, 12_000) : dice.millis(1, 1000), () -> {
                answersDue--;
                end.accept(request);
            });
        } else {
            end.accept(request);
            if (isInAMood(8)) {
                throw blunders.plan(end, null);
            }
        }
    }

    @Override
    public void onOpen(Connection connection) {
        endOf(connection).onOpen();
        maybeThrow(connection, 10);
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        if (connection.isOpen() && isInAMood(200)) {
            Channel channel = message.channel();
            message.defer();
            world.sim.after(dice.millis(1, 1000), () -> connection.resume(channel));
            return;
        }
        lastLent = message.buffer();
        endOf(connection).onMessage(message);
        if (isInAMood(3000)) {
            connection.close("from a handler");
        }
        maybeThrow(connection, 300);
    }

    @Override
    public void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {
        endOf(connection).onReceipt(channel, tag, receipt);
        maybeThrow(connection, 300);
    }

    @Override
    public void onWritable(Connection connection, Channel channel) {
        endOf(connection).onWritable(channel);
        maybeThrow(connection, 300);
    }

    @Override
    public void onRedirect(Connection connection, Redirect redirect) {
        world.handOffs.onRedirect(endOf(connection), redirect);
        maybeThrow(connection, 10);
    }

    @Override
    public void onRedirectFailed(Connection connection, CloseReason reason) {
        world.handOffs.onFailed(endOf(connection), reason);
        maybeThrow(connection, 10);
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        endOf(connection).onClose(reason);
        maybeThrow(connection, 10);
    }

    @Override
    public ErrorAction onError(@Nullable Connection connection, Exception error) {
        return blunders.onError(connection, error);
    }

    static End endOf(Connection connection) {
        End end = (End) requireNonNull(connection.attachment());
        end.bind(connection);
        return end;
    }

    boolean isInAMood(int oneIn) {
        return moody && world.isStormy() && dice.oneIn(oneIn);
    }

    private void maybeThrow(Connection connection, int oneIn) {
        if (isInAMood(oneIn)) {
            throw blunders.plan(endOf(connection), connection);
        }
    }

    /** At times throws from a service's callback, which must cost no connection. */
    void maybeThrow() {
        if (isInAMood(100)) {
            throw blunders.plan(null, null);
        }
    }

    void checkCounters() {
        Map<String, Long> counters = endpoint.counters();
        long unplanned = counters.getOrDefault("internal_errors", 0L)
                + counters.getOrDefault("callback_errors", 0L)
                - blunders.count();
        if (unplanned != 0) {
            List<String> causes = world.sim.warnings().stream()
                    .filter(line -> !line.contains("planned"))
                    .limit(3)
                    .toList();
            referee.check(false, Rule.NO_INTERNAL_ERROR, name, "counted", unplanned, "errors:", causes);
        }
    }

    boolean owesAnAnswer() {
        return answersDue > 0;
    }

    /** Tells whether the endpoint has nothing left. A crash takes its memory with it. */
    boolean isEmpty() {
        return crashed || (endpoint.connectionCount() == 0 && endpoint.memoryInUseBytes() == 0);
    }

    @Override
    public String toString() {
        return name;
    }
}
