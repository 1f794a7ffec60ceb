import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.util.Map;
import java.util.function.Consumer;

/** The server's clock, as the player reads it. */
final class ClockScenes {
    private static final long MS = 1_000_000;

    private ClockScenes() {}

    static void addTo(Map<String, Consumer<Stage>> scenes) {
        scenes.put("the clock is unknown until it is measured", s -> {
            s.listen();
            Player player = s.dial(s.ticket());
            Stage.require(player.serverClock() == null, "it is known before the join");
            Stage.require(s.within(0.4, () -> player.serverClock() != null), "it is still unknown");
        });
        scenes.put("the clock under jitter and drift", s -> watchUnderJitter(s, true));
        scenes.put("the clock under jitter and drift while all is quiet", s -> watchUnderJitter(s, false));
        scenes.put("the clock's bound holds on a lopsided path that changes", s -> {
            s.device.uplink().delay(ofMillis(120));
            s.join().afterPoll = () -> s.player.send(Stage.STATE, 10);
            s.sim.after(ofSeconds(3), () -> {
                s.device.uplink().delay(ofMillis(10));
                s.device.downlink().delay(ofMillis(90));
            });
            watch(s, 15, 100 * MS);
        });
    }

    private static void watchUnderJitter(Stage s, boolean playing) {
        s.device.clockDrift(s.sim.random().nextInt(-200, 200)).bothWays(link -> link.jitter(ofMillis(20)));
        Player player = s.join();
        if (playing) {
            player.afterPoll = () -> player.send(Stage.STATE, 10);
            s.cloud.every(ofMillis(33), () -> s.connection.send(Stage.STATE, new byte[10]));
        }
        watch(s, 4, 20 * MS);
        watch(s, 20, (playing ? 3 : 5) * MS);
    }

    private static void watch(Stage s, int seconds, long mostErrorNs) {
        Player.Clock last = s.player.serverClock();
        for (int step = 0; step < 200 * seconds; step++) {
            s.sim.runFor(ofMillis(5));
            Player.Clock clock = s.player.serverClock();
            Stage.require(clock != null && last != null, "the clock is unknown at step " + step);
            long errorNs = Math.abs(clock.timeNs() - s.server.nanoTime());
            long passedNs = clock.timeNs() - last.timeNs();
            Stage.require(errorNs <= Math.min(mostErrorNs, clock.errorNs()), clock + " is wrong by " + errorNs + " ns");
            Stage.require(passedNs > 3 * MS && passedNs < 7 * MS, "5 ms took " + passedNs + " ns");
            last = clock;
        }
    }
}
