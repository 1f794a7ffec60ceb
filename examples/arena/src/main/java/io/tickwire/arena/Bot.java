package io.tickwire.arena;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.Redirect;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.PayloadOffer;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import io.tickwire.transfer.Transfers;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A client that downloads the map, says hello and wanders. Call {@link #tick} sixty times a second. */
public final class Bot implements Handler, TransferListener {
    private static final int POLL_LIMIT = 256;
    private static final int MEAN_TICKS_BETWEEN_TURNS = 20;
    private static final int PROGRESS_STEP_PERCENT = 25;
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(3);

    public final Endpoint endpoint;

    /** The connection in use, which a redirect replaces. */
    public Connection connection;

    final Snapshots snapshots = new Snapshots();
    final byte[] map = new byte[Arena.MAP_BYTES];

    /** The newest tick in {@link #snapshots}. */
    int tick = Snapshots.NO_TICK;

    public long snapshotCount;
    long snapshotBytes;

    private final RandomGenerator random;
    private final Consumer<String> screen;
    private final UnsafeBuffer input = new UnsafeBuffer(new byte[Arena.INPUT_BYTES]);
    private final Calls calls = new Calls();
    private @Nullable Transfer download;
    private boolean hasMap;
    private boolean greeted;
    private long shownPercent;
    private int sequence;
    private int direction;
    private long moves;

    public Bot(Endpoint.Builder builder, Ticket ticket, RandomGenerator random, Consumer<String> screen) {
        this.random = random;
        this.screen = screen;
        endpoint = builder.manualFlush().open();
        Transfers.of(endpoint).receive(Arena.MAP_TRANSFER, Arena.MAP_BYTES, this::onMapOffered);
        connection = endpoint.connect(ticket);
    }

    public void tick() {
        endpoint.poll(this, POLL_LIMIT);
        calls.expire(endpoint.nanoTime());
        if (hasMap) {
            greeted = greeted || connection.send(Arena.CHAT, "hello".getBytes(UTF_8)) == SendResult.QUEUED;
            if (random.nextInt(MEAN_TICKS_BETWEEN_TURNS) == 0) {
                direction = random.nextInt(Arena.DIRECTIONS);
            }
            moves = (moves << Byte.SIZE) | direction;
            input.putInt(0, ++sequence, ByteOrder.LITTLE_ENDIAN);
            input.putLong(Integer.BYTES, moves, ByteOrder.LITTLE_ENDIAN);
            // Each input repeats the last moves, so the next one makes up for a refused send.
            connection.send(Arena.INPUT, input, 0, Arena.INPUT_BYTES);
        }
        endpoint.flush();
    }

    /** Asks to go to the next zone. */
    CompletableFuture<Void> travel() {
        return calls.call(connection, Arena.TRAVEL, CALL_TIMEOUT)
                .exceptionally(Throwable::getMessage)
                .thenAccept(answer -> screen.accept("travel: " + answer));
    }

    private void onMapOffered(PayloadOffer<Connection> offer) {
        if (offer.peer() != connection) {
            offer.refuse("moved to another server");
            return;
        }
        hasMap = false;
        shownPercent = 0;
        download = offer.accept(new UnsafeBuffer(map), this);
    }

    @Override
    public void onRedirect(Connection from, Redirect redirect) {
        redirect.follow();
    }

    @Override
    public void onOpen(Connection opened) {
        if (opened != connection) {
            connection = opened;
            tick = Snapshots.NO_TICK;
            if (download != null) {
                download.abort("moved to another server");
                download = null;
            }
            screen.accept("moved to another server");
        }
    }

    @Override
    public void onMessage(Connection from, Message message) {
        if (Calls.isCall(message)) {
            calls.onAnswer(message);
        } else if (message.channel() == Arena.CHAT) {
            screen.accept(new String(message.toBytes(), UTF_8));
        } else if (from == connection) { // The server that it has left may still send a few snapshots.
            tick = snapshots.decode(message);
            snapshotCount++;
            snapshotBytes += message.length();
        }
    }

    @Override
    public void onClose(Connection closed, CloseReason reason) {
        if (closed == connection) {
            screen.accept("disconnected: " + reason);
        }
    }

    @Override
    public void onProgress(Transfer transfer) {
        long percent = 100 * transfer.transferredBytes() / transfer.size();
        if (percent >= shownPercent + PROGRESS_STEP_PERCENT) {
            shownPercent = percent;
            screen.accept("downloading the map: " + percent + "%");
        }
    }

    @Override
    public void onCompleted(Transfer transfer) {
        hasMap |= transfer == download;
    }

    @Override
    public void onAborted(Transfer transfer, AbortReason reason) {
        if (transfer == download) {
            connection.close("no map: " + reason);
        }
    }
}
