package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.PROTOCOL;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.Ticket;
import io.tickwire.sim.Link;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.sim.Task;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.Transfers;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;

/** A simulated server that sends each of its players a message a tick, and measures what reaches them. */
final class Match implements AutoCloseable {
    private static final int PORT = 7777;
    /** What a datagram of one message costs beyond the message, with IP and UDP. */
    private static final int HEADER_BYTES = 70;

    private static final int INPUT_BYTES = 24;
    /** How long a measurement waits for what was sent in its last moments. */
    private static final Duration STRAGGLERS = ofSeconds(1);

    final Simulation sim;
    final SimHost host;
    final Endpoint server;
    final Link uplink;
    final int ticksPerSecond;
    final double tickMs;

    /** The server's ends of connections that a test dialed itself. */
    final List<Connection> strangers = new ArrayList<>();

    /** The share of datagrams that the uplink dropped in the last measurement. */
    double droppedShare;

    private final SplittableRandom random;
    private final List<Player> players = new ArrayList<>();
    private final Map<InetAddress, Player> byAddress = new HashMap<>();
    private final UnsafeBuffer state = new UnsafeBuffer(new byte[4096]);
    private boolean answersInputs;
    private long startNs;
    private long endNs;

    Match(long seed, int ticksPerSecond) {
        this(seed, ticksPerSecond, builder -> {});
    }

    Match(long seed, int ticksPerSecond, Consumer<Endpoint.Builder> settings) {
        this.ticksPerSecond = ticksPerSecond;
        tickMs = 1000.0 / ticksPerSecond;
        sim = Simulation.withSeed(seed);
        random = new SplittableRandom(seed);
        host = sim.host("10.0.0.1");
        uplink = host.uplink();
        Endpoint.Builder builder = host.builder(PROTOCOL).plaintext().manualFlush();
        settings.accept(builder);
        server = builder.listen(PORT);
        Transfers.of(server);
        Handler door = new Door();
        host.every(millis(tickMs), () -> {
            server.poll(door, Integer.MAX_VALUE);
            if (!answersInputs) {
                players.forEach(Player::serve);
            }
            server.flush();
        });
    }

    /** Has the server answer each input as it comes, so that it sends no ticks. */
    void answerInputs() {
        answersInputs = true;
        Handler door = new Door();
        host.afterEachStep(() -> {
            if (server.poll(door, Integer.MAX_VALUE) > 0) {
                server.flush();
            }
        });
    }

    static Duration millis(double ms) {
        return ofNanos((long) (ms * 1e6));
    }

    /** Is as likely to give tens as hundreds. */
    double draw(double least, double most) {
        return Math.exp(random.nextDouble(Math.log(least), Math.log(most)));
    }

    boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    /** Adds players at drawn distances. */
    List<Player> join(int count, Channel channel, int messageBytes) {
        return Stream.generate(() -> new Player(draw(10, 60), channel, messageBytes))
                .limit(count)
                .toList();
    }

    Player joinFrom(double delayMs, Channel channel, int messageBytes) {
        return new Player(delayMs, channel, messageBytes);
    }

    /** Adds a client that fetches one payload and does not play. */
    Player joinToDownload(int payloadBytes) {
        return new Player(draw(10, 60), ORDERED, 0).download(payloadBytes);
    }

    double gameBitsPerSecond() {
        return players.stream().mapToDouble(Player::bitsPerSecond).sum();
    }

    /** Sizes the uplink so that the game is {@code load} of it and its queue holds some ticks. Returns its bit/s. */
    double loadUplink(double load, double queueTicks) {
        double game = gameBitsPerSecond();
        uplink.rate((long) (game / load), (long) (queueTicks * game / 8 / ticksPerSecond));
        return game / load;
    }

    void run(double seconds) {
        sim.runFor(millis(seconds * 1000));
    }

    /** Forgets earlier measurements and follows what is sent from now on. */
    void measure(double seconds) {
        startNs = sim.nowNs();
        endNs = startNs + (long) (seconds * 1e9);
        players.forEach(Player::startMeasuring);
        long offered = uplink.offered().datagrams();
        long dropped = uplink.dropped().datagrams();
        run(seconds);
        droppedShare = (double) (uplink.dropped().datagrams() - dropped)
                / (uplink.offered().datagrams() - offered);
        players.forEach(player ->
                player.downloadBitsPerSecond = (player.downloadedBytes() - player.downloadedAtStart) * 8 / seconds);
        sim.runFor(STRAGGLERS);
    }

    private boolean isMeasured(long timeNs) {
        return timeNs >= startNs && timeNs < endNs;
    }

    /** Returns a percentile of the time beyond the link's delay. A reliable message that is missing is never there. */
    static double lateMs(List<Player> group, double percentile) {
        double[] sorted =
                group.stream().flatMapToDouble(Player::lateMs).sorted().toArray();
        return sorted[(int) Math.ceil(sorted.length * percentile / 100) - 1];
    }

    /** Returns the share of their messages that the worst served of a group got. */
    static double leastArrived(List<Player> group) {
        return group.stream().mapToDouble(Player::arrivedShare).min().orElseThrow();
    }

    long counter(String name) {
        return server.counters().get(name);
    }

    @Override
    public void close() {
        List<CloseReason> closes =
                players.stream().flatMap(player -> player.closes.stream()).toList();
        players.forEach(player -> player.endpoint.close());
        server.close();
        assertThat(closes).as("players who were cut off").isEmpty();
    }

    private final class Door implements Handler {
        @Override
        public void onJoin(JoinRequest request) {
            request.accept(byAddress.get(request.remoteAddress().getAddress()));
        }

        @Override
        public void onOpen(Connection connection) {
            if (connection.attachment() instanceof Player player) {
                player.atServer = connection;
            } else {
                strangers.add(connection);
            }
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            if (answersInputs) {
                ((Player) connection.attachment()).serve();
            }
        }
    }

    /** A client on a host of its own, which answers with small inputs if it plays. */
    final class Player implements Handler {
        final SimHost host;
        final Link down;
        final double delayMs;
        Connection atServer;
        /** Of the last measurement, as is {@link #heard}. */
        double downloadBitsPerSecond;
        /** The messages that came during the measurement, however old. */
        int heard;

        long downloadStartNs;
        long downloadEndNs;

        private final Endpoint endpoint;
        private final Channel channel;
        private final int messageBytes;
        private final List<Double> lateMs = new ArrayList<>();
        private final List<CloseReason> closes = new ArrayList<>();
        private Task polling;
        private Transfer transfer;
        private int wantedBytes;
        private long downloadedAtStart;
        private int sent;

        private Player(double delayMs, Channel channel, int messageBytes) {
            this.delayMs = delayMs;
            this.channel = channel;
            this.messageBytes = messageBytes;
            host = sim.host("10.1." + players.size() / 200 + "." + (1 + players.size() % 200));
            host.bothWays(link -> link.delay(millis(delayMs)));
            down = host.downlink();
            endpoint = host.builder(PROTOCOL).open();
            polling = host.afterEachStep(this::poll);
            players.add(this);
            byAddress.put(host.address(0).getAddress(), this);
            Connection own = endpoint.connect(Ticket.plaintext(server.localAddress()));
            if (messageBytes > 0) {
                // No two machines tick in step.
                host.every(millis(tickMs * draw(0.99, 1.01)), () -> own.send(ORDERED, new byte[INPUT_BYTES]));
            }
        }

        Player download(int payloadBytes) {
            wantedBytes = payloadBytes;
            Transfers.of(endpoint)
                    .receive(
                            0,
                            payloadBytes,
                            offer -> transfer =
                                    offer.accept(Download.payload(payloadBytes), done -> downloadEndNs = sim.nowNs()));
            return this;
        }

        /** Polls once a frame, and no longer as soon as something comes. */
        void pollEvery(Duration frame) {
            polling.cancel();
            polling = host.every(frame, this::poll);
        }

        /** Lengthens the way to the player for a while, with no queue behind it. */
        void hiccup(double extraMs, Duration length) {
            down.delay(millis(delayMs + extraMs));
            sim.after(length, () -> down.delay(millis(delayMs)));
        }

        double bitsPerSecond() {
            return messageBytes == 0 ? 0 : (messageBytes + HEADER_BYTES) * 8.0 * ticksPerSecond;
        }

        double arrivedShare() {
            return (double) lateMs.size() / sent;
        }

        double lateMs(double percentile) {
            return Match.lateMs(List.of(this), percentile);
        }

        private DoubleStream lateMs() {
            int missing = channel == Pair.LATEST ? 0 : sent - lateMs.size();
            return DoubleStream.concat(
                    lateMs.stream().mapToDouble(Double::doubleValue),
                    DoubleStream.generate(() -> Double.POSITIVE_INFINITY).limit(missing));
        }

        private long downloadedBytes() {
            return transfer == null ? 0 : transfer.transferredBytes();
        }

        private void startMeasuring() {
            lateMs.clear();
            sent = 0;
            heard = 0;
            downloadedAtStart = downloadedBytes();
        }

        private void poll() {
            endpoint.poll(this, Integer.MAX_VALUE);
        }

        private void serve() {
            if (atServer == null) {
                return;
            }
            if (wantedBytes > 0) {
                downloadStartNs = sim.nowNs();
                Transfers.of(server).send(atServer, 0, Download.payload(wantedBytes), done -> {});
                wantedBytes = 0;
            }
            if (messageBytes > 0) {
                state.putLong(0, sim.nowNs());
                state.putLong(Long.BYTES, down.delayNs());
                atServer.send(channel, state, 0, messageBytes);
                sent += isMeasured(sim.nowNs()) ? 1 : 0;
            }
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            long sentNs = message.buffer().getLong(message.offset());
            long delayNs = Math.max(down.delayNs(), message.buffer().getLong(message.offset() + Long.BYTES));
            if (isMeasured(sentNs)) {
                lateMs.add((sim.nowNs() - sentNs - delayNs) / 1e6);
            }
            heard += isMeasured(sim.nowNs()) ? 1 : 0;
        }

        @Override
        public void onClose(Connection connection, CloseReason reason) {
            closes.add(reason);
        }
    }
}
