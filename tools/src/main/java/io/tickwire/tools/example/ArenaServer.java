package io.tickwire.tools.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Key;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.Security;
import io.tickwire.SendResult;
import io.tickwire.TokenIssuer;
import io.tickwire.transfer.Transfers;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The authority. Call {@link #tick} sixty times a second, from one thread. */
final class ArenaServer implements Handler {
    static final String NAME = "arena-1";

    private static final int POLL_LIMIT = 4096;

    final Endpoint endpoint;
    final Snapshots snapshots = new Snapshots();

    private final Transfers<Connection> transfers;
    private final byte[] map;
    private final @Nullable Player[] seats = new Player[Arena.MAX_PLAYERS];
    private final UnsafeBuffer snapshot = new UnsafeBuffer(new byte[Snapshots.MAX_BYTES]);
    private int tick = Snapshots.NO_TICK;

    private static final class Player {
        final String name;
        final Connection connection;
        int cell = Arena.SPAWN_CELL;
        int lastInput;
        int movesAllowed;
        int confirmedTick = Snapshots.NO_TICK;

        Player(String name, Connection connection) {
            this.name = name;
            this.connection = connection;
        }
    }

    /** Takes a builder, so that the same code runs on real sockets and on the simulator. */
    ArenaServer(
            Endpoint.Builder builder, InetSocketAddress address, Key key, TokenIssuer.Public matchmaker, byte[] map) {
        this.map = map;
        endpoint = builder.key(key)
                .set(Security.SERVER_NAME, NAME)
                .set(Security.TOKEN_ISSUERS, List.of(matchmaker))
                .set(Limits.MAX_CONNECTIONS, Arena.MAX_PLAYERS)
                .manualFlush()
                .listen(address);
        transfers = Transfers.of(endpoint);
    }

    void tick() {
        endpoint.poll(this, POLL_LIMIT);
        int[] world = snapshots.at(++tick);
        for (int seat = 0; seat < seats.length; seat++) {
            Player player = seats[seat];
            world[seat] = player == null ? Snapshots.EMPTY : player.cell;
        }
        for (Player player : seats) {
            if (player != null) {
                player.movesAllowed = Math.min(player.movesAllowed + 1, Arena.MOVES_PER_INPUT);
                int length = snapshots.encode(tick, player.confirmedTick, snapshot);
                // The tick comes back in the receipt. If the send is refused, the next snapshot makes up for it.
                player.connection.send(Arena.SNAPSHOT, snapshot, 0, length, tick);
            }
        }
        endpoint.flush();
    }

    @Override
    public void onJoin(JoinRequest request) {
        // The engine has checked the token's signature, lifetime and server, and that it is unused.
        request.accept(request.token().orElseThrow().playerId());
    }

    @Override
    public void onOpen(Connection connection) {
        int seat = Arrays.asList(seats).indexOf(null);
        if (seat < 0) {
            connection.attach(null);
            connection.close("the arena is full");
            return;
        }
        Player player = new Player(String.valueOf(connection.attachment()), connection);
        seats[seat] = player;
        connection.attach(player);
        transfers.send(
                connection, Arena.MAP_TRANSFER, new UnsafeBuffer(map), sent -> say(player.name + " has the map"));
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        if (!(connection.attachment() instanceof Player player)) {
            return;
        }
        if (message.channel() == Arena.INPUT && message.length() == Arena.INPUT_BYTES) {
            move(player, message.buffer(), message.offset());
        } else if (message.channel() == Arena.CHAT && message.length() <= Arena.MAX_CHAT_BYTES) {
            say(player.name + ": " + new String(message.toBytes(), UTF_8));
        } else {
            connection.close("bad message on " + message.channel());
        }
    }

    /** Makes the moves not yet seen, oldest first, but no more than one a tick on average: clients can lie. */
    private void move(Player player, DirectBuffer input, int offset) {
        int sequence = input.getInt(offset, ByteOrder.LITTLE_ENDIAN);
        long moves = input.getLong(offset + Integer.BYTES, ByteOrder.LITTLE_ENDIAN);
        for (int unseen = Math.min(sequence - player.lastInput, player.movesAllowed); unseen > 0; unseen--) {
            player.cell = Arena.walk(map, player.cell, (byte) (moves >>> (Byte.SIZE * (unseen - 1))));
            player.movesAllowed--;
        }
        player.lastInput = sequence;
    }

    @Override
    public void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {
        if (receipt == Receipt.DELIVERED && connection.attachment() instanceof Player player) {
            player.confirmedTick = Math.max(player.confirmedTick, (int) tag);
        }
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        if (connection.attachment() instanceof Player player) {
            seats[Arrays.asList(seats).indexOf(player)] = null;
            say(player.name + " left");
        }
    }

    private void say(String line) {
        byte[] bytes = line.getBytes(UTF_8);
        for (Player player : seats) {
            if (player != null && player.connection.send(Arena.CHAT, bytes) == SendResult.BACK_PRESSURED) {
                player.connection.close("too far behind on chat");
            }
        }
    }
}
