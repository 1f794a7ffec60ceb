package io.tickwire.arena;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.Room;
import io.tickwire.SendResult;
import io.tickwire.arena.Seats.Seat;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import io.tickwire.transfer.Transfers;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The authority over one game, in a room of its own. Only the thread that calls {@link #tick} touches its state. */
final class Match implements Handler {
    private static final int POLL_LIMIT = 4096;
    private static final int TICKS_BETWEEN_REDIRECTS = 60;

    final Room room;
    final Snapshots snapshots = new Snapshots();

    /** Where players go when they travel, or when this server is {@link #emptying}. Any thread may set the two. */
    volatile @Nullable Neighbour neighbour;

    volatile boolean emptying;

    private final Transfers<Connection> transfers;
    private final Seats seats;
    private final byte[] map;
    private final int mapHash;
    private final @Nullable Player[] players = new Player[Arena.MAX_PLAYERS];
    private final Queue<String> announcements = new ConcurrentLinkedQueue<>();
    private final UnsafeBuffer snapshot = new UnsafeBuffer(new byte[Snapshots.MAX_BYTES]);
    private int tick = Snapshots.NO_TICK;

    /** While its seat is held, a player stands still, and its ended connection answers each send with CLOSED. */
    private static final class Player {
        final Seat seat;
        final Connection connection;
        boolean isDownloading = true;
        int cell;
        int lastInput;
        int movesAllowed;
        int nextRedirectTick;

        Player(Seat seat, Connection connection, int cell) {
            this.seat = seat;
            this.connection = connection;
            this.cell = cell;
        }
    }

    Match(Room room, Transfers<Connection> transfers, Seats seats, byte[] map) {
        this.room = room;
        this.transfers = transfers;
        this.seats = seats;
        this.map = map;
        mapHash = Arrays.hashCode(map);
    }

    /** Call this sixty times a second. */
    void tick() {
        room.poll(this, POLL_LIMIT);
        for (String line = announcements.poll(); line != null; line = announcements.poll()) {
            say(line);
        }
        int[] world = snapshots.at(++tick);
        for (int index = 0; index < players.length; index++) {
            Player player = stillSeated(index);
            world[index] = player == null ? Snapshots.EMPTY : player.cell;
        }
        for (Player player : players) {
            // Snapshots are of no use without the map, and on a busy server they would slow its download.
            if (player != null && !player.isDownloading) {
                player.movesAllowed = Math.min(player.movesAllowed + 1, Arena.MOVES_PER_INPUT);
                // Each snapshot is tagged with its tick. If the send is refused, the next one makes up for it.
                long confirmedTick = Math.max(Snapshots.NO_TICK, player.connection.deliveredTag(Arena.SNAPSHOT));
                int length = snapshots.encode(tick, (int) confirmedTick, snapshot);
                player.connection.send(Arena.SNAPSHOT, snapshot, 0, length, tick);
            }
        }
        // Signing a ticket takes about a millisecond, so one player goes with each tick.
        for (int index = 0; emptying && index < players.length; index++) {
            Player player = players[index];
            if (player != null && handOver(player)) {
                break;
            }
        }
        room.flush();
    }

    /**
     * Redirects a player to the neighbour, and tells whether that has begun. It plays on here until it has got there.
     */
    private boolean handOver(Player player) {
        Neighbour to = neighbour;
        if (to == null || tick < player.nextRedirectTick || !player.connection.isOpen()) {
            return false;
        }
        player.nextRedirectTick = tick + TICKS_BETWEEN_REDIRECTS;
        byte[] place = player.isDownloading ? new byte[0] : Neighbour.place(mapHash, player.cell);
        return player.connection.redirect(to.ticketFor(player.seat.playerId, place));
    }

    @Override
    public void onRedirectFailed(Connection connection, CloseReason reason) {
        // A client that cannot follow would be asked in vain.
        Player player = playerOf(connection);
        if (player != null && reason.retry() == CloseReason.Retry.NEVER) {
            player.nextRedirectTick = Integer.MAX_VALUE;
        }
        connection.send(Arena.CHAT, ("you stay here: " + reason).getBytes(UTF_8));
    }

    /** Says a line to everyone at the next tick. Any thread may call it. */
    void announce(String line) {
        announcements.add(line);
    }

    @Override
    public void onEnter(Connection connection) {
        Seat seat = Lobby.seatOf(connection);
        Player before = stillSeated(seat.index);
        OptionalInt handedOver = Neighbour.placeOn(mapHash, connection.token().orElseThrow());
        // A client that restarted has no snapshots and counts its inputs anew, so only its place carries over.
        Player player =
                new Player(seat, connection, handedOver.orElse(before == null ? Arena.SPAWN_CELL : before.cell));
        players[seat.index] = player;
        if (before != null) {

            say(seat.playerId + " is back");
        }
        if (handedOver.isPresent()) {
            player.isDownloading = false;
        } else {
            sendMap(player);
        }
    }

    private void sendMap(Player player) {
        transfers.send(player.connection, Arena.MAP_TRANSFER, new UnsafeBuffer(map), new TransferListener() {
            @Override
            public void onCompleted(Transfer transfer) {
                player.isDownloading = false;
                say(player.seat.playerId + " has the map");
            }

            /** A client may decline the map, and one that needed it closes its connection. */
            @Override
            public void onAborted(Transfer transfer, AbortReason reason) {
                player.isDownloading = false;
            }
        });
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        Player player = playerOf(connection);
        if (player == null) {
            return;
        }
        if (message.channel() == Arena.INPUT && message.length() == Arena.INPUT_BYTES) {
            move(player, message.buffer());
        } else if (Calls.isCall(message)) {
            Calls.answer(
                    connection,
                    message,
                    request -> request.equals(Arena.TRAVEL) && handOver(player) ? "on your way" : "not possible");
        } else if (message.channel() == Arena.CHAT) {
            say(player.seat.playerId + ": " + new String(message.toBytes(), UTF_8));
        } else {
            connection.kick(Arena.KICK_BAD_MESSAGE, "bad message on " + message.channel());
        }
    }

    /** Makes the moves not yet seen, oldest first, but no more than one a tick on average: clients can lie. */
    private void move(Player player, DirectBuffer input) {
        int sequence = input.getInt(0, ByteOrder.LITTLE_ENDIAN);
        long moves = input.getLong(Integer.BYTES, ByteOrder.LITTLE_ENDIAN);
        for (int unseen = Math.min(sequence - player.lastInput, player.movesAllowed); unseen > 0; unseen--) {
            player.cell = Arena.walk(map, player.cell, (byte) (moves >>> (Byte.SIZE * (unseen - 1))));
            player.movesAllowed--;
        }
        player.lastInput = sequence;
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        seats.leave(Lobby.seatOf(connection), reason);
    }

    /** Returns null for a connection whose player has come back on another. */
    private @Nullable Player playerOf(Connection connection) {
        Player player = players[Lobby.seatOf(connection).index];
        return player != null && player.connection == connection ? player : null;
    }

    /** Returns who plays in a seat, after taking off the map a player who has given it up. */
    private @Nullable Player stillSeated(int index) {
        Player player = players[index];
        if (player != null && player.seat.isVacated()) {
            players[index] = null;
            say(player.seat.playerId + " left");
        }
        return players[index];
    }

    private void say(String line) {
        byte[] bytes = line.getBytes(UTF_8);
        room.sendToAll(Arena.CHAT, bytes, 0, bytes.length, Connection.NO_RECEIPT, (connection, result) -> {
            if (result == SendResult.BACK_PRESSURED) {
                connection.close("too far behind on chat");
            }
        });
    }
}
