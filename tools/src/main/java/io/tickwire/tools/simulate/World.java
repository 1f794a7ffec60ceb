package io.tickwire.tools.simulate;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.Channel;
import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.sim.Task;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server and its clients, all chosen by one seed. A storm of traffic and faults comes first. Then the network heals
 * and everything must finish; then all close, and nothing may be left.
 */
final class World {
    static final Key KEY = Key.insecureFromSeed(1);
    static final Channel LATEST = Channel.latest("latest");
    static final Protocol PROTOCOL = Protocol.of(
            "simulate/1",
            Channel.reliable("ordered"),
            Channel.reliable("urgent").withPriority(7).withoutRepeats(),
            Channel.reliable("bulk").withPriority(0),
            Channel.reliable("timely").withTimeToLive(ofMillis(200)),
            Channel.reliableUnordered("unordered").withInboundLimit(300),
            Channel.unreliable("unreliable"),
            LATEST);

    private static final String SERVER_NAME = "server.example";
    private static final int PORT = 7777;
    private static final Duration SLICE = ofMillis(100);
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Duration DRAIN_DEADLINE = ofSeconds(5);
    /** An open claim may hold a close event back for a second, and a poll must follow. */
    private static final Duration DRAIN_SLACK = ofMillis(1300);
    /** Larger windows take too long to fill. */
    private static final int MAX_STALLED_BLOCKS = 200;
    /** An agent that never rests makes a step every microsecond, which is twice this in a slice. */
    private static final int BUSY_STEPS = 50_000;

    private static final List<Long> WRAPS = List.of(1L << 16, 1L << 24, 1L << 31, 1L << 32);

    final Simulation sim;
    final Dice dice;
    final Referee referee;
    /** Whether faults may outlast the timeouts, so that any connection may end. */
    final boolean harsh;

    final UnaryOperator<Endpoint> tamper;
    /** Whether the two services without a checksum are on, so that links must not flip bits. */
    final boolean unauthenticated;

    /** Whether there are more clients than usual, behind a narrow uplink of the server's. */
    final boolean crowded;

    final Weather weather;
    final HandOffs handOffs;
    final UdtClients udtClients = new UdtClients(this);
    final Scratch scratch = new Scratch();
    final @Nullable Matchmaker matchmaker;
    final long firstSequence;
    final InetSocketAddress serverAddress;
    final List<End> ends = new ArrayList<>();
    /** Every node that ever ran. */
    final List<Application> nodes = new ArrayList<>();
    /** What the applications may still send, which bounds the cost of a world. */
    long bytesLeft;

    long messagesChecked;

    private final SimHost serverHost;
    private final DeadPaths deadPaths;
    private final boolean encrypted;
    private final List<Activity> activities = new ArrayList<>();
    private final List<Application> clients = new ArrayList<>();
    private Application server;
    private boolean stormy = true;
    private long drainDeadlineNs = Long.MIN_VALUE;
    private long steps;
    private long fingerprint;

    /** Builds a world. {@code tamper} stands between each endpoint and its checkers, for planting faults. */
    World(long seed, Consumer<String> trace, UnaryOperator<Endpoint> tamper) {
        this.tamper = tamper;
        sim = Simulation.withSeed(seed);
        dice = new Dice(sim.random());
        referee = new Referee(sim, trace);
        harsh = dice.oneIn(8);
        encrypted = dice.oneIn(3);
        unauthenticated = dice.oneIn(3);
        crowded = dice.oneIn(4);
        firstSequence = dice.oneIn(4) ? 0 : dice.pick(WRAPS) - dice.scale(1, 500);
        bytesLeft = dice.scale(200_000, 4_000_000);
        weather = new Weather(this);
        serverHost = weather.newHost().bothWays(link -> link.tap(this::fingerprint));
        serverAddress = serverHost.address(PORT);
        weather.name(SERVER_NAME, weather.giveAddresses(serverHost));
        matchmaker = encrypted && dice.oneIn(2) ? new Matchmaker(this, serverHost) : null;
        activities.add(new Forger(this, serverHost));
        handOffs = new HandOffs(this);
        deadPaths = new DeadPaths(this, serverHost);
        Stream.of(handOffs, deadPaths).filter(activity -> dice.oneIn(2)).forEach(activities::add);
        if (dice.oneIn(2)) {
            activities.add(new Downloads(this));
        }
        if (unauthenticated) {
            activities.addAll(List.of(new Queries(this), udtClients));
        }
        if (crowded) {
            activities.add(new SharedUplink(this, serverHost));
        }
        server = startServer();
        for (int count = crowded ? dice.between(4, 12) : dice.between(1, 4); count > 0; count--) {
            SimHost host = weather.newHost();
            weather.giveAddresses(host);
            weather.change(host);
            clients.add(startClient(host));
        }
        sim.afterEachStep(() -> steps++);
    }

    /** Runs to the end or to the first broken rule. */
    Optional<Referee.Violation> run() {
        try (scratch) {
            storm();
            finish();
            stallAReader();
            drain();
            closeAll();
        } catch (RuntimeException | AssertionError thrown) {
            referee.onThrown(thrown);
        }
        return referee.violation();
    }

    private void storm() {
        Duration length = harsh ? dice.millis(8000, 30_000) : dice.millis(1000, 5000);
        Task mishaps = sim.every(dice.millis(harsh ? 300 : 100, 1500), this::mishap);
        Task acts = sim.every(
                dice.millis(harsh ? 100 : 20, 300), () -> dice.pick(activities).act());
        runUntil(() -> false, length);
        mishaps.cancel();
        acts.cancel();
        stormy = false;
        referee.note("the network heals");
        nodes.forEach(Weather::heal);
        deadPaths.apply();
    }

    private void finish() {
        runUntil(() -> unfinished().isEmpty(), PATIENCE);
        unfinished().ifPresent(what -> referee.check(false, Rule.PROGRESS, what));
    }

    private Optional<String> unfinished() {
        return Stream.concat(
                        ends.stream().map(End::unfinished), activities.stream().map(Activity::unfinished))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** The healed network loses nothing, so the last snapshot reaches the server however full its window is. */
    private void stallAReader() {
        Optional<End> player = ends.stream()
                .filter(end -> end.isInPlay() && !isServer(end.node))
                .findFirst();
        if (player.isEmpty() || server.windowBlocks > MAX_STALLED_BLOCKS) {
            return;
        }
        End sender = player.get();
        referee.note(server, "stalls while", sender, "sends snapshots");
        server.stopPolling(PATIENCE);
        for (int i = 0; i < server.windowBlocks * 3 / 2; i++) {
            sender.send(LATEST, Content.MIN_BYTES, null);
            sender.node.endpoint.flush();
            sim.runFor(ofMillis(4));
        }
        runUntil(() -> false, ofMillis(500));
        int newest = sender.ledger.nextNumber();
        boolean sent = sender.send(LATEST, Content.MIN_BYTES, null);
        runUntil(() -> false, ofMillis(500));
        server.stopPolling(Duration.ZERO);
        BooleanSupplier settled = () -> !sent || !sender.isInPlay() || sender.ledger.hasArrived(newest);
        runUntil(settled, PATIENCE);
        referee.check(settled.getAsBoolean(), Rule.NEWEST_WINS, "the last snapshot of", sender, "never came");
    }

    private void drain() {
        activities.forEach(Activity::beforeDrain);
        sim.runFor(dice.millis(1, 200));
        referee.note("the server drains");
        drainDeadlineNs = sim.nowNs() + DRAIN_DEADLINE.toNanos();
        server.endpoint.drain("the world ends", DRAIN_DEADLINE);
        BooleanSupplier over = () ->
                server.endpoint.connectionCount() == 0 || server.ends.stream().noneMatch(End::isLive);
        runUntil(over, DRAIN_DEADLINE.plus(DRAIN_SLACK));
        referee.check(over.getAsBoolean(), Rule.DRAIN, server, "has connections after its deadline");
    }

    private void closeAll() {
        runUntil(() -> nodes.stream().noneMatch(Application::owesAnAnswer), PATIENCE);
        runUntil(() -> false, SLICE);
        runUntil(() -> nodes.stream().allMatch(Application::isEmpty), PATIENCE);
        nodes.stream().filter(Application::isRunning).forEach(this::checkEmpty);
        nodes.stream().filter(Application::isRunning).forEach(Application::shutDown);
        runUntil(() -> false, SLICE);
        ends.forEach(End::audit);
        activities.forEach(Activity::audit);
        nodes.forEach(this::checkEmpty);
        nodes.forEach(Application::checkCounters);
    }

    private void checkEmpty(Application node) {
        Endpoint endpoint = node.endpoint;
        referee.check(
                node.isEmpty(),
                Rule.NO_LEAK,
                node,
                "keeps",
                endpoint.connectionCount(),
                "connections and",
                endpoint.memoryInUseBytes(),
                "bytes");
    }

    private void runUntil(BooleanSupplier done, Duration limit) {
        long endNs = sim.nowNs() + limit.toNanos();
        while (sim.nowNs() < endNs && referee.violation().isEmpty() && !done.getAsBoolean()) {
            steps = 0;
            sim.runFor(SLICE);
            referee.check(steps < BUSY_STEPS, Rule.NO_BUSY_LOOP, steps, "steps in", SLICE.toMillis(), "ms");
        }
    }

    private void mishap() {
        int index = dice.between(0, clients.size() - 1);
        Application client = clients.get(index);
        switch (dice.between(0, 15)) {
            case 0, 1 -> pickOpenEnd().ifPresent(this::close);
            case 2, 3 -> dial(client);
            case 4 -> clients.set(index, startClient(stop(client)));
            case 5 -> {
                if (dice.oneIn(2)) {
                    stop(server);
                    server = startServer();
                }
            }
            case 6, 7, 8 -> weather.strike(server, false);
            default -> weather.strike(client, true);
        }
    }

    private void close(End end) {
        referee.note(end, "closes");
        end.connection().close("enough");
    }

    private SimHost stop(Application node) {
        if (dice.oneIn(2)) {
            referee.note(node, "shuts down");
            node.shutDown();
        } else {
            referee.note(node, "crashes");
            nodes.stream().filter(other -> other.host.equals(node.host)).forEach(Application::crash);
        }
        return node.host;
    }

    private Application startServer() {
        return start(serverHost, "server", builder -> {
            Endpoint.Builder secured = encrypted ? builder.key(KEY) : builder.plaintext();
            return (matchmaker == null ? secured : matchmaker.configure(secured)).listen(PORT);
        });
    }

    private Application startClient(SimHost host) {
        Application client = start(host, "client", Endpoint.Builder::open);
        dial(client);
        return client;
    }

    Application start(SimHost host, String role, Function<Endpoint.Builder, Endpoint> open) {
        Application node = new Application(this, host, role + " " + nodes.size(), open);
        nodes.add(node);
        activities.forEach(activity -> activity.onStart(node));
        return node;
    }

    private void dial(Application client) {
        End end = newEnd(client, ends.size());
        Ticket ticket = ticketFor(end);
        referee.note(end, "dials");
        end.bind(client.endpoint.connect(ticket, end.joinPayload()));
    }

    Ticket ticketFor(End end) {
        Ticket ticket = encrypted ? Ticket.pinned(serverAddress, KEY.publicKey()) : Ticket.plaintext(serverAddress);
        if (matchmaker != null && !dice.oneIn(4)) {
            ticket = matchmaker.ticketFor(end);
        }
        if (dice.oneIn(2)) {
            ticket = ticket.withAddress(InetSocketAddress.createUnresolved(SERVER_NAME, PORT));
            end.knowsServerName = true;
        }
        return dice.oneIn(4) ? ticket.withAesGcm() : ticket;
    }

    End newEnd(Application node, int dialId) {
        End end = new End(this, node, ends.size(), dialId);
        ends.add(end);
        node.ends.add(end);
        return end;
    }

    @Nullable
    End end(int id) {
        return id >= 0 && id < ends.size() ? ends.get(id) : null;
    }

    Optional<End> pickOpenEnd() {
        return Optional.of(ends.stream().filter(End::isOpen).toList())
                .filter(open -> !open.isEmpty())
                .map(dice::pick);
    }

    /** Returns a name for a host that outlasts restarts and changes of address. */
    Application firstNodeOn(SimHost host) {
        return nodes.stream().filter(node -> node.host.equals(host)).findFirst().orElseThrow();
    }

    boolean isServer(Application node) {
        return node.host.equals(serverHost);
    }

    /** Tells whether the server is draining and has time left. */
    boolean isDraining() {
        return sim.nowNs() < drainDeadlineNs;
    }

    boolean isStormy() {
        return stormy;
    }

    private void fingerprint(SimDatagram datagram) {
        fingerprint = (fingerprint * 31 + datagram.timeNs()) * 31 + Arrays.hashCode(datagram.toBytes());
    }

    /** Returns a hash of every datagram to and from the server, with its time. */
    long fingerprint() {
        return fingerprint;
    }
}
