package io.tickwire.tools.simulate;

import static java.util.Objects.requireNonNull;

import io.tickwire.Receipt;
import io.tickwire.SendResult;
import io.tickwire.unconnected.Unconnected;
import io.tickwire.unconnected.UnconnectedHandler;
import io.tickwire.unconnected.UnconnectedMessage;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Unconnected requests from the clients, and the server's replies to whoever asks. */
final class Queries implements Activity {
    private static final int REPLY_BYTES = 3000;

    /** A message that is resent from a new address, or to a new process, rightly arrives again. */
    private record Arrival(Node at, InetSocketAddress from, long key) {}

    private record Query(Node from, int length) {}

    private final World world;
    private final Dice dice;
    private final Referee referee;
    private final Map<Node, Unconnected> services = new HashMap<>();
    private final List<Query> queries = new ArrayList<>();
    private final Set<Arrival> arrivals = new HashSet<>();
    private final BitSet arrived = new BitSet();
    private final BitSet settled = new BitSet();
    private final BitSet confirmed = new BitSet();

    Queries(World world) {
        this.world = world;
        this.dice = world.dice;
        this.referee = world.referee;
    }

    @Override
    public void onStart(Node node) {
        services.put(node, Unconnected.on(node.engine, new UnconnectedHandler() {
            @Override
            public void onMessage(UnconnectedMessage message) {
                if (world.isServer(node)) {
                    onQuery(node, message);
                }
                node.maybeThrow();
            }

            @Override
            public void onReceipt(InetSocketAddress to, long tag, Receipt receipt) {
                referee.check(!settled.get((int) tag), Rule.TRUE_RECEIPTS, "query", tag, "got two receipts");
                settled.set((int) tag);
                confirmed.set((int) tag, receipt == Receipt.DELIVERED);
                node.maybeThrow();
            }
        }));
    }

    private void onQuery(Node server, UnconnectedMessage message) {
        if (!Forger.isForged(message.sender())) {
            long key = Content.keyOf(message.toBytes());
            boolean intact = key >= 0 && key < queries.size() && queries.get((int) key).length == message.length();
            if (referee.check(intact, Rule.INTEGRITY, "nobody sent the query from", message.sender())) {
                boolean first = arrivals.add(new Arrival(server, message.sender(), key));
                referee.check(first, Rule.EXACTLY_ONCE, "query", key, "came twice");
                arrived.set((int) key);
                world.messagesChecked++;
            }
        }
        message.reply(new byte[Math.max(0, Math.min(message.maxReplyBytes(), REPLY_BYTES))]);
    }

    @Override
    public void act() {
        Node node = dice.pick(world.nodes);
        if (node.isRunning() && !world.isServer(node)) {
            int key = queries.size();
            byte[] bytes = Content.of(key, dice.scale(Content.MIN_BYTES, 20_000));
            Unconnected service = requireNonNull(services.get(node));
            if (service.request(world.serverAddress, bytes, dice.scale(1, REPLY_BYTES), key) == SendResult.QUEUED) {
                queries.add(new Query(node, bytes.length));
            }
        }
    }

    @Override
    public Optional<String> unfinished() {
        return IntStream.range(0, queries.size())
                .filter(key -> !settled.get(key) && !queries.get(key).from.hasCrashed())
                .mapToObj(key -> "query " + key + " gets no receipt")
                .findFirst();
    }

    @Override
    public void audit() {
        if (world.nodes.stream().noneMatch(node -> world.isServer(node) && node.hasCrashed())) {
            confirmed.andNot(arrived);
            referee.check(
                    confirmed.isEmpty(), Rule.TRUE_RECEIPTS, "queries", confirmed, "were confirmed and never came");
        }
    }
}
