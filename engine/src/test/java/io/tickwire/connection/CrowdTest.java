package io.tickwire.connection;

import static io.tickwire.connection.Figures.print;
import static io.tickwire.connection.Match.lateMs;
import static io.tickwire.connection.Match.leastArrived;
import static io.tickwire.connection.Match.millis;
import static io.tickwire.connection.Pair.LATEST;
import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.ConnectionStats.Bottleneck;
import io.tickwire.Endpoint;
import io.tickwire.Limits;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.connection.Match.Player;
import io.tickwire.sim.Link;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.sim.Task;
import io.tickwire.udt.Udt;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Congestion control when players share a server, and when the game itself is the load. The properties
 * {@code tickwire.crowds} and {@code tickwire.firstCrowd} choose how many crowds the sweep draws, and which.
 */
class CrowdTest {
    private static final int ENDLESS_BYTES = 60_000_000;

    @ParameterizedTest
    @CsvSource({"1, 1.5, true", "2, 1.5, false", "3, 4, true", "4, 10, false", "5, 40, true", "6, 40, false"})
    void shouldShareAnOverloadedUplinkWithoutCollapse(long seed, double queueTicks, boolean snapshots) {
        try (Match match = new Match(seed, 30)) {
            List<Player> players = match.join((int) match.draw(8, 50), snapshots ? LATEST : ORDERED, 800);
            double load = match.draw(1.03, 2.5);
            match.run(1);
            match.loadUplink(load, queueTicks);
            match.run(8);
            match.measure(6);

            assertFairShares(match, players, 6, load);
            if (snapshots) {
                assertThat(print("overload: p95", lateMs(players, 95))).isLessThan(3 * match.tickMs + 100);
            }
            match.loadUplink(0.3, queueTicks + 1);
            match.run(snapshots ? 6 : 12);
            match.measure(2);
            assertPrompt(match, players);
        }
    }

    /** The queue is full before any path has seen it empty, and no tick has a tail to lose. */
    @ParameterizedTest
    @CsvSource({"1, 1.2, 0.2, true", "2, 1.5, 0.6, true", "3, 1.2, 0.5, false", "4, 1.5, 0.2, false"})
    void shouldShareAnOverloadedUplinkWhenEachInputIsAnsweredAsItComes(
            long seed, double load, double queueTicks, boolean snapshots) {
        try (Match match = new Match(seed, 30)) {
            match.answerInputs();
            List<Player> players = match.join(30, snapshots ? LATEST : ORDERED, 800);
            match.loadUplink(load, queueTicks);
            match.run(6);
            match.measure(6);

            assertFairShares(match, players, 6, load);
        }
    }

    /** The ACKs for the players' inputs are more than the link then carries, and they do not wait for the pace. */
    @Test
    void shouldRecoverPromptlyFromAnUplinkThatAllButStopped() {
        try (Match match = new Match(1, 30)) {
            List<Player> players = match.join(60, LATEST, 100);
            match.run(3);
            match.loadUplink(30, 2);
            match.run(3);
            match.loadUplink(0.2, 2);
            match.run(5);
            match.measure(2);

            assertPrompt(match, players);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 0.15", "2, 0.35", "3, 0.65"})
    void shouldHoldAGameToAFadedLinkAndFreeItAfterwards(long seed, double fadedShare) {
        try (Match match = new Match(seed, 60)) {
            Player phone = match.join(1, LATEST, 900).get(0);
            List<Player> others = match.join(3, LATEST, 900);
            setRate(phone, 3);
            match.run(4);
            assertThat(match.counter("held_by_own_link")).isZero();

            setRate(phone, fadedShare);
            match.measure(5);
            assertThat(print("fade: oldest", phone.lateMs(100))).isLessThan(1000 + 400 / fadedShare);
            match.measure(8);
            assertThat(print("fade: median", phone.lateMs(50))).isLessThan(500);
            assertThat(print("fade: use", phone.arrivedShare() / fadedShare)).isGreaterThan(0.6);
            assertThat(phone.atServer.stats().bottleneck()).isEqualTo(Bottleneck.OWN_LINK);
            assertThat(match.counter("held_by_own_link")).isPositive();
            assertThat(match.counter("held_by_uplink")).isZero();
            assertPrompt(match, others);

            setRate(phone, 3);
            match.run(5);
            match.measure(3);
            assertPrompt(match, List.of(phone));
            assertThat(phone.atServer.stats().bottleneck()).isEqualTo(Bottleneck.NONE);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 1.3, false", "2, 1, 2, true", "3, 12, 1.5, false"})
    void shouldKeepPlayersPromptBesideADownloadOnAShallowUplink(
            long seed, int downloads, double queueTicks, boolean snapshots) {
        try (Match match = new Match(seed, 30)) {
            List<Player> players = match.join(30, snapshots ? LATEST : ORDERED, 600);
            double room = match.loadUplink(0.3, queueTicks) - match.gameBitsPerSecond();
            match.run(3);
            List<Player> joiners = joinToDownload(match, downloads);
            match.run(4);
            match.measure(6);

            assertPrompt(match, players);
            assertThat(print("shallow: use", downloadBitsPerSecond(joiners) / room))
                    .isGreaterThan(0.6);
        }
    }

    /** One repeat of each message would fill the link by itself. */
    @ParameterizedTest
    @ValueSource(doubles = {2, 20})
    void shouldLeaveADownloadTheRoomThatRepeatsWouldTake(double queueTicks) {
        try (Match match = new Match(1, 30)) {
            List<Player> players = match.join(30, ORDERED, 300);
            double room = match.loadUplink(0.5, queueTicks) - match.gameBitsPerSecond();
            match.run(3);
            List<Player> joiners = joinToDownload(match, 1);
            match.run(4);
            match.measure(6);

            assertPrompt(match, players);
            assertThat(print("repeats: use", downloadBitsPerSecond(joiners) / room))
                    .isGreaterThan(0.3);
        }
    }

    /** Among many players, some moments are much lossier than the rest by chance alone. */
    @ParameterizedTest
    @ValueSource(doubles = {0.05, 0.08})
    void shouldKeepRepairingACrowdWithRandomLoss(double loss) {
        try (Match match = new Match(1, 60)) {
            List<Player> players = match.join(20, ORDERED, 100);
            players.forEach(player -> player.host.bothWays(link -> link.loss(loss)));
            match.run(8);
            for (int i = 0; i < 6; i++) {
                match.measure(4);
                assertThat(print("lossy crowd: p99", lateMs(players, 99))).isLessThan(2 * match.tickMs + 5);
            }
        }
    }

    enum Trouble {
        HEAVY_LOSS,
        HICCUPS,
        SLOW_LINK
    }

    /** The neighbours outnumber the rest, and the server's link has no limit. */
    @ParameterizedTest
    @EnumSource
    void shouldNotLetOnePlayersBadLinkSlowTheOthers(Trouble trouble) {
        try (Match match = new Match(1 + trouble.ordinal(), 60)) {
            List<Player> players = match.join(3, ORDERED, 200);
            players.forEach(player -> player.host.bothWays(link -> link.loss(0.03)));
            Player joiner = match.joinToDownload(ENDLESS_BYTES);
            joiner.down.rate(5_000_000, 125_000);
            for (Player neighbour : match.join(6, ORDERED, 300)) {
                neighbour.download(ENDLESS_BYTES).down.rate(2_000_000, 100_000);
                afflict(match, neighbour, trouble);
            }
            match.run(6);
            match.measure(12);

            assertThat(print("neighbours: p99", lateMs(players, 99))).isLessThan(2 * match.tickMs + 5);
            assertThat(print("neighbours: use", joiner.downloadBitsPerSecond / 5e6))
                    .isGreaterThan(0.7);
            assertThat(match.counter("held_by_uplink")).isZero();
        }
    }

    /** A resend would take a round trip of 100 ms, so only repair can keep a message within two ticks. */
    @ParameterizedTest
    @CsvSource({"1, 100, 15", "2, 1000, 40", "3, 2400, 80"})
    void shouldKeepRepairingThroughAHiccup(long seed, int messageBytes, int extraMs) {
        try (Match match = new Match(seed, 60)) {
            Player player = match.joinFrom(50, ORDERED, messageBytes);
            player.host.bothWays(link -> link.loss(0.04));
            match.run(6);
            match.sim.every(ofSeconds(7), () -> player.hiccup(extraMs, ofSeconds(1)));
            match.measure(45);

            assertThat(print("hiccup: p98", player.lateMs(98))).isLessThan(2 * match.tickMs + 5);
        }
    }

    /** One peer comes 300 ms nearer, and the liar also takes the queue's delay off the time that it answers in. */
    @ParameterizedTest
    @CsvSource({"1, 6, false, 20", "2, 6, true, 20", "3, 24, true, 20", "4, 6, true, 8", "5, 24, true, 8"})
    void shouldNotBelieveAPeerThatHidesTheQueue(long seed, int count, boolean lies, int queueTicks) {
        try (Match match = new Match(seed, 30)) {
            List<Player> players = match.join(count, LATEST, 800);
            Player odd = match.joinFrom(300, LATEST, 100);
            match.run(4);
            match.loadUplink(1.4, queueTicks);
            odd.down.delay(ofMillis(1));
            if (lies) {
                Link back = odd.host.uplink();
                match.uplink.tap(datagram -> back.delay(millis(Math.max(0, 300 - match.uplink.queueDelayNs() / 1e6))));
            }
            match.run(8);
            match.measure(15);

            assertFairShares(match, players, 15, 1.4);
            assertThat(print("liar: p95", lateMs(players, 95))).isLessThan(3 * match.tickMs + 100);
        }
    }

    @ParameterizedTest
    @CsvSource({"1.5, 0.92", "4, 0.95", "150, 0.99"})
    void shouldServeAStormOfJoinsInOrderWithoutLaggingPlayers(double queueTicks, double leastShare) {
        List<Storm> storms = LongStream.rangeClosed(1, 5)
                .mapToObj(seed -> storm(seed, queueTicks))
                .toList();
        // A shallow queue shows its rate only by dropping, and this includes the storm's first second.
        assertThat(print("storm: least arrived", median(storms, Storm::leastArrived)))
                .isGreaterThan(leastShare);
        assertThat(print("storm: first quarter", median(storms, Storm::firstQuarterDone)))
                .isLessThan(0.6);
        assertThat(print("storm: all", median(storms, Storm::allDone))).isLessThan(1.5);
    }

    /** Its times are in units of what the downloads would take if they had all of the link that the game leaves. */
    private record Storm(double leastArrived, double firstQuarterDone, double allDone) {}

    private static double median(List<Storm> storms, ToDoubleFunction<Storm> figure) {
        return storms.stream().mapToDouble(figure).sorted().toArray()[storms.size() / 2];
    }

    private Storm storm(long seed, double queueTicks) {
        try (Match match = new Match(seed, 30)) {
            List<Player> players = match.join(20, LATEST, 500);
            double room = match.loadUplink(0.1, queueTicks) - match.gameBitsPerSecond();
            match.run(3);
            long startNs = match.sim.nowNs();
            int count = 40;
            double idealSeconds = 8;
            List<Player> joiners = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                int mapBytes = (int) (room / 8 * idealSeconds / count);
                match.sim.after(ofMillis(20L * i), () -> joiners.add(match.joinToDownload(mapBytes)));
            }
            match.measure(1.5 * idealSeconds);
            match.run(0.5 * idealSeconds);

            assertThat(print("storm: p98", lateMs(players, 98))).isLessThan(match.tickMs + 25);
            assertThat(joiners).allMatch(joiner -> joiner.downloadEndNs > 0);
            double[] done = joiners.stream()
                    .sorted(Comparator.comparingLong(joiner -> joiner.downloadStartNs))
                    .mapToDouble(joiner -> (joiner.downloadEndNs - startNs) / 1e9 / idealSeconds)
                    .toArray();
            // With even shares all would finish together, at the end.
            double firstQuarter = Arrays.stream(done, 0, count / 4).max().orElseThrow();
            assertThat(Arrays.stream(done, count * 3 / 4, count).min().orElseThrow())
                    .isGreaterThan(firstQuarter);
            return new Storm(
                    leastArrived(players),
                    firstQuarter,
                    Arrays.stream(done).max().orElseThrow());
        }
    }

    @ParameterizedTest
    @CsvSource({"12, 0", "0, 2", "8, 2"})
    void shouldKeepBothWiresToAStatedUplinkRate(int nativeCount, int udtCount) {
        long stated = 250_000;
        try (Match match = new Match(1, 30, builder -> builder.set(Limits.UPLINK_BYTES_PER_SECOND, stated))) {
            List<Player> players = match.join(nativeCount, LATEST, 1100);
            Udt.listen(match.server);
            List<Side> udtClients = new ArrayList<>();
            for (int i = 1; i <= udtCount; i++) {
                SimHost host = match.sim.host("10.2.0." + i).bothWays(link -> link.delay(ofMillis(20)));
                Endpoint endpoint = host.builder(Pair.PROTOCOL).open();
                Udt.connect(endpoint, match.server.localAddress(), Udt.Mode.MESSAGE);
                Side side = new Side(match.sim, host, endpoint);
                udtClients.add(side);
            }
            match.host.every(
                    ofMillis(4),
                    () -> match.strangers.forEach(
                            each -> each.send(Udt.ORDERED, udtClients.get(0).message(0, 1200), 0, 1200)));
            match.run(3);

            for (int second = 0; second < 4; second++) {
                long before = match.uplink.offered().ipBytes();
                match.run(1);
                double share = (double) (match.uplink.offered().ipBytes() - before) / stated;
                assertThat(print("stated: use", share)).isBetween(0.9, 1.03);
            }
            match.measure(2);
            assertThat(players).allSatisfy(player -> {
                assertThat(print("stated: arrived", player.arrivedShare())).isGreaterThan(0.3);
                assertThat(player.atServer.stats().bottleneck()).isEqualTo(Bottleneck.UPLINK);
            });
            assertThat(udtClients)
                    .allSatisfy(side -> assertThat(print("stated: UDT bytes", side.receivedBytes))
                            .isGreaterThan(stated / 4.0));
            assertThat(match.counter("held_by_uplink")).isPositive();
            assertThat(match.counter("held_by_own_link")).isZero();
            udtClients.forEach(side -> side.endpoint.close());
        }
    }

    /** A policer has no queue, so loss is all that it tells. */
    @ParameterizedTest
    @CsvSource({"1, 3, 8000", "2, 8, 40000", "3, 5, 200000"})
    void shouldPassATokenBucketWithFewDrops(long seed, int megabits, int burstBytes) {
        try (Match match = new Match(seed, 30)) {
            Player player = match.join(1, LATEST, 600).get(0).download(ENDLESS_BYTES);
            Link down = player.down.dropIf(new TokenBucket(megabits * 1e6 / 8, burstBytes));
            match.run(3);
            long offered = down.offered().datagrams();
            long dropped = down.dropped().datagrams();
            match.measure(10);

            double droppedShare = (double) (down.dropped().datagrams() - dropped)
                    / (down.offered().datagrams() - offered);
            double room = megabits * 1e6 - player.bitsPerSecond();
            assertThat(print("bucket: dropped", droppedShare)).isLessThan(0.05);
            assertThat(print("bucket: snapshots", player.arrivedShare())).isGreaterThan(0.93);
            assertThat(print("bucket: use", player.downloadBitsPerSecond / room))
                    .isGreaterThan(0.7);
        }
    }

    /** A game that is loading draws few frames, and its thread or its timers may wake only as often. */
    @ParameterizedTest
    @CsvSource({"100, false", "33, true", "100, true"})
    void shouldDownloadAtFullRateToAClientWithSlowFrames(int frameMs, boolean engineWaitsToo) {
        try (Match match = new Match(1, 30)) {
            Player joiner = match.joinToDownload(ENDLESS_BYTES);
            joiner.down.rate(10_000_000, 250_000);
            joiner.pollEvery(ofMillis(frameMs));
            if (engineWaitsToo) {
                joiner.host.cyclePeriod(ofMillis(frameMs));
            }
            match.run(4);
            match.measure(6);

            assertThat(print("slow frames: use", joiner.downloadBitsPerSecond / 1e7))
                    .isGreaterThan(0.75);
        }
    }

    /** Each channel's turn comes round less often than a stall would be declared. */
    @ParameterizedTest
    @ValueSource(ints = {21_000, 24_000, 28_000, 32_000, 56_000})
    void shouldKeepAConnectionWhoseManyChannelsTakeTurnsOnASlowLink(int bitsPerSecond) {
        List<Channel> channels = IntStream.range(0, 59)
                .mapToObj(i -> Channel.reliable("c" + i).withPriority(0))
                .toList();
        Protocol protocol = Protocol.of("test/1", channels.toArray(Channel[]::new));
        Simulation sim = Simulation.withSeed(1);
        SimHost cloud = sim.host("10.0.0.1");
        SimHost home = sim.host("10.0.0.2").bothWays(link -> link.rate(bitsPerSecond, 20_000));
        try (Endpoint server = cloud.builder(protocol).plaintext().listen(7777);
                Endpoint client = home.builder(protocol).open()) {
            int[] received = {0};
            cloud.afterEachStep(() -> server.poll((connection, message) -> received[0]++, 100));
            home.afterEachStep(() -> client.poll((connection, message) -> {}, 100));
            Connection player = client.connect(Ticket.plaintext(cloud.address(7777)));
            sim.runUntil(player::isOpen, ofSeconds(5));
            channels.forEach(channel -> player.send(channel, new byte[4000]));

            sim.runUntil(() -> received[0] == channels.size(), ofSeconds(200));
            assertThat(player.isOpen()).isTrue();
        }
    }

    static LongStream crowds() {
        long first = Long.getLong("tickwire.firstCrowd", 1);
        return LongStream.range(first, first + Integer.getInteger("tickwire.crowds", 8));
    }

    /** Some players have troubles of their own, on an uplink that may be overloaded. Then every link recovers. */
    @ParameterizedTest
    @MethodSource("crowds")
    void shouldKeepItsPromisesInDrawnCrowds(long seed) {
        try (Match match = new Match(seed, seed % 3 == 0 ? 60 : 30)) {
            int messageBytes = (int) match.draw(400, 1100);
            List<Player> healthy = match.join((int) match.draw(6, 25), LATEST, messageBytes);
            List<Player> fading = match.join((int) match.draw(1, 8) - 1, LATEST, messageBytes);
            List<Player> hiccuping = match.join((int) match.draw(1, 8) - 1, LATEST, messageBytes);
            boolean overloaded = seed % 2 == 0;
            double load = overloaded ? match.draw(1.1, 2) : match.draw(0.2, 0.7);
            double queueTicks = match.draw(1.5, 30);
            int downloads = match.oneIn(2) ? 0 : (int) match.draw(1, 6);
            print(
                    "crowd %d: %d healthy, %d fading, %d hiccuping, %d downloads, load %.2f, queue of %.1f ticks",
                    seed, healthy.size(), fading.size(), hiccuping.size(), downloads, load, queueTicks);
            match.loadUplink(0.5, queueTicks);
            match.run(3);

            match.loadUplink(load, queueTicks);
            joinToDownload(match, downloads);
            fading.forEach(player -> setRate(player, match.draw(0.2, 0.7)));
            List<Task> hiccups =
                    hiccuping.stream().map(player -> hiccups(match, player)).toList();
            match.run(8);
            match.measure(6);
            assertThat(print("crowd: dropped", match.droppedShare)).isLessThan(0.08);
            if (overloaded) {
                assertThat(print("crowd: least share", leastArrived(healthy) * load))
                        .isGreaterThan(0.5);
                assertThat(print("crowd: p95", lateMs(healthy, 95))).isLessThan(3 * match.tickMs + 100);
            } else {
                assertPrompt(match, healthy);
            }
            assertThat(fading)
                    .allSatisfy(player -> assertThat(print("crowd: faded median", player.lateMs(50)))
                            .isLessThan(500));

            match.loadUplink(0.5, queueTicks);
            fading.forEach(player -> setRate(player, 3));
            hiccups.forEach(Task::cancel);
            match.run(8);
            match.measure(3);
            Stream.of(healthy, fading, hiccuping)
                    .filter(group -> !group.isEmpty())
                    .forEach(group -> assertPrompt(match, group));
        }
    }

    private static void assertPrompt(Match match, List<Player> group) {
        assertThat(print("least arrived", leastArrived(group)))
                .as("the share that reached the worst served player")
                .isGreaterThan(0.95);
        assertThat(print("p98", lateMs(group, 98))).as("p98 of lateness, ms").isLessThan(match.tickMs + 25);
    }

    /** Holds that the uplink drops little, is filled with messages that count, and starves nobody. */
    private static void assertFairShares(Match match, List<Player> group, double seconds, double load) {
        DoubleSummaryStatistics heard = group.stream()
                .mapToDouble(player -> player.heard / seconds / match.ticksPerSecond)
                .summaryStatistics();
        assertThat(print("dropped", match.droppedShare)).as("dropped").isLessThan(0.08);
        assertThat(print("useful", heard.getAverage() * load)).as("useful").isGreaterThan(0.75);
        assertThat(print("least of the mean", heard.getMin() / heard.getAverage()))
                .as("the least share, of the mean")
                .isGreaterThan(0.5);
    }

    /** Gives a player's link a multiple of their game's rate, behind a queue of many seconds. */
    private static void setRate(Player player, double timesTheGame) {
        player.down.rate((long) (timesTheGame * player.bitsPerSecond()), 500_000);
    }

    private static void afflict(Match match, Player player, Trouble trouble) {
        switch (trouble) {
            case HEAVY_LOSS -> player.down.loss(0.25);
            case HICCUPS -> hiccups(match, player);
            case SLOW_LINK -> setRate(player, match.draw(0.6, 3));
        }
    }

    private static Task hiccups(Match match, Player player) {
        return match.sim.every(
                millis(match.draw(2500, 6000)), () -> player.hiccup(match.draw(10, 80), millis(match.draw(300, 1500))));
    }

    private static List<Player> joinToDownload(Match match, int count) {
        return Stream.generate(() -> match.joinToDownload(ENDLESS_BYTES))
                .limit(count)
                .toList();
    }

    private static double downloadBitsPerSecond(List<Player> joiners) {
        return joiners.stream()
                .mapToDouble(joiner -> joiner.downloadBitsPerSecond)
                .sum();
    }

    /** Tells which datagrams a policer drops. */
    private static final class TokenBucket implements Predicate<SimDatagram> {
        private final double bytesPerSecond;
        private final int burstBytes;
        /** When the bucket will be full again. */
        private double fullAtSeconds;

        TokenBucket(double bytesPerSecond, int burstBytes) {
            this.bytesPerSecond = bytesPerSecond;
            this.burstBytes = burstBytes;
        }

        @Override
        public boolean test(SimDatagram datagram) {
            double nowSeconds = datagram.timeNs() / 1e9;
            double fullAfterIt = Math.max(fullAtSeconds, nowSeconds) + datagram.ipBytes() / bytesPerSecond;
            if ((fullAfterIt - nowSeconds) * bytesPerSecond > burstBytes) {
                return true;
            }
            fullAtSeconds = fullAfterIt;
            return false;
        }
    }
}
