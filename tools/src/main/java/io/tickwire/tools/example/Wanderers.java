package io.tickwire.tools.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import io.tickwire.arena.Arena;
import io.tickwire.arena.Snapshots;
import io.tickwire.load.Action;
import io.tickwire.load.LoadBot;
import io.tickwire.load.LoadClient;
import io.tickwire.load.Scenario;
import io.tickwire.transfer.Transfers;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.concurrent.UnsafeBuffer;

/** The game's load test: each bot downloads the map, and then wanders and chats. */
public final class Wanderers implements Scenario {
    /** Is answered by its receipt, so it times the network and the two engines. */
    static final Action MOVE = new Action("move", 60, Action.Answers.SOME_IN_ORDER);

    /** Is answered when the match says the line back, so it also times the match's tick. */
    static final Action CHAT = new Action("chat", 0.2, Action.Answers.ALL_IN_ORDER);

    private static final int MOVES_BETWEEN_TURNS = 20;

    private final Set<Connection> downloaded = ConcurrentHashMap.newKeySet();

    @Override
    public Protocol protocol() {
        return Arena.PROTOCOL;
    }

    @Override
    public List<Action> actions() {
        return List.of(MOVE, CHAT);
    }

    @Override
    public void prepare(Endpoint endpoint) {
        // No bot reads the map, so those of one thread all download into the same buffer.
        UnsafeBuffer unread = new UnsafeBuffer(new byte[Arena.MAP_BYTES]);
        Transfers.of(endpoint).receive(Arena.MAP_TRANSFER, Arena.MAP_BYTES, offer -> {
            Connection connection = offer.peer();
            offer.accept(unread, map -> downloaded.add(connection));
        });
    }

    @Override
    public LoadBot newBot(LoadClient client) {
        return new Wanderer(client);
    }

    private final class Wanderer implements LoadBot {
        private final LoadClient client;
        private final SplittableRandom random;
        private final UnsafeBuffer input = new UnsafeBuffer(new byte[Arena.INPUT_BYTES]);
        private final Snapshots snapshots = new Snapshots();

        /** A bot does not know the name in its ticket, so it finds its own lines by a random mark. */
        private final String signature;

        private int tick = Snapshots.NO_TICK;
        private int direction;
        private long moves;

        Wanderer(LoadClient client) {
            this.client = client;
            random = new SplittableRandom(client.number());
            signature = "#" + Long.toHexString(new SplittableRandom().nextLong()) + " ";
        }

        @Override
        public boolean isReady() {
            return downloaded.contains(client.connection());
        }

        @Override
        public SendResult send(Action action, long sequence) {
            if (action.equals(CHAT)) {
                return client.connection().send(Arena.CHAT, (signature + sequence).getBytes(UTF_8));
            }
            if (sequence % MOVES_BETWEEN_TURNS == 0) {
                direction = random.nextInt(Arena.DIRECTIONS);
            }
            moves = (moves << Byte.SIZE) | direction;
            input.putInt(0, (int) sequence + 1, ByteOrder.LITTLE_ENDIAN);
            input.putLong(Integer.BYTES, moves, ByteOrder.LITTLE_ENDIAN);
            return client.connection().send(Arena.INPUT, input, 0, Arena.INPUT_BYTES, sequence);
        }

        @Override
        public void onReceipt(Channel channel, long sequence, Receipt receipt) {
            if (receipt == Receipt.DELIVERED) {
                // An input repeats the moves before it, so it stands in for any that were lost or replaced.
                client.answeredThrough(MOVE, sequence);
            }
        }

        @Override
        public void onRedirected() {
            tick = Snapshots.NO_TICK;
        }

        @Override
        public void onLateMessage(Message message) {
            if (message.channel() != Arena.SNAPSHOT) {
                onMessage(message);
            }
        }

        @Override
        public void onMessage(Message message) {
            if (message.channel() == Arena.SNAPSHOT) {
                int before = tick;
                tick = snapshots.decode(message);
                if (tick <= before) {
                    client.corrupted();
                }
                return;
            }
            String line = new String(message.toBytes(), UTF_8);
            int at = line.indexOf(signature);
            if (at >= 0) {
                client.answered(CHAT, Long.parseLong(line.substring(at + signature.length())));
            }
        }
    }
}
