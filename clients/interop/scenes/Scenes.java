import static io.tickwire.CloseReason.Cause.CLOSED;
import static io.tickwire.CloseReason.Cause.CLOSED_BY_PEER;
import static io.tickwire.CloseReason.Cause.TOO_SLOW;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.Key;
import io.tickwire.Security;
import io.tickwire.Ticket;
import io.tickwire.Timing;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Sleep;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.logging.LogManager;

/**
 * The situations that the C client and the Java client must meet with the same outcome.
 *
 * <p>Arguments: the shared library, and optionally a seed, and a part of the names of the scenes to play.
 */
public final class Scenes {
    private static final Map<String, Consumer<Stage>> SCENES = new LinkedHashMap<>();

    private Scenes() {}

    public static void main(String[] args) {
        System.load(Path.of(args[0]).toAbsolutePath().toString());
        LogManager.getLogManager().reset(); // Some scenes make the server warn.
        long seed = args.length > 1 ? Long.parseLong(args[1]) : 1;
        joining();
        leaving();
        beingEnded();
        beingAway();
        playing();
        PathScenes.addTo(SCENES);
        ClockScenes.addTo(SCENES);
        RedirectScenes.addTo(SCENES);
        SCENES.keySet().removeIf(scene -> args.length > 2 && !scene.contains(args[2]));
        int failures = 0;
        for (String scene : SCENES.keySet()) {
            failures += play(scene, "C", seed, CPlayer::new);
            failures += play(scene, "Java", seed, JavaPlayer::new);
        }
        System.out.println("scenes: " + SCENES.size() + " played, " + failures + " failures");
        System.exit(failures == 0 ? 0 : 1);
    }

    private static int play(String scene, String name, long seed, BiFunction<SimHost, Ticket, Player> client) {
        try {
            SCENES.get(scene).accept(new Stage(seed, client));
            return 0;
        } catch (AssertionError failure) {
            System.out.println("FAILED: " + name + ": " + scene + ": " + failure.getMessage());
            return 1;
        }
    }

    private static void joining() {
        SCENES.put("a silent server", s -> {
            Player player = s.dial(s.ticket());
            Stage.require(!s.within(9.5, () -> player.ending != null), "it gave up early");
            s.playerEnds(1, "CONNECT_TIMED_OUT");
        });
        SCENES.put("no route", s -> {
            s.device.addresses("fd00::2");
            s.dial(s.ticket());
            s.playerEnds(1, "UNREACHABLE");
        });
        SCENES.put("a server that starts late", s -> {
            s.settings = builder -> builder.set(Security.ALLOW_GUESTS, true);
            Player player = s.dial(Ticket.pinned(s.cloud.address(7777), Stage.KEY.publicKey()));
            s.sim.runFor(ofSeconds(3));
            s.listen();
            Stage.require(s.within(1, () -> player.opened), player.ending);
        });
        SCENES.put("another key", s -> {
            s.listen();
            s.dial(Ticket.pinned(s.cloud.address(7777), Key.insecureFromSeed(9).publicKey()));
            s.playerEnds(1, "WRONG_KEY");
        });
        SCENES.put("no token", s -> {
            s.listen();
            s.dial(Ticket.pinned(s.cloud.address(7777), Stage.KEY.publicKey()));
            s.playerEnds(1, "TOKEN_REQUIRED");
        });
        SCENES.put("a refusal", s -> {
            s.onJoin = request -> request.refuse("banned");
            s.listen();
            s.dial(s.ticket());
            Stage.require(s.playerEnds(1, "REFUSED").text().equals("banned"), s.player.ending);
        });
        SCENES.put("a close while joining", s -> {
            s.dial(s.ticket()).close("never mind");
            s.playerEnds(0.1, "CLOSED");
        });
    }

    private static void leaving() {
        SCENES.put("a close under loss", s -> {
            Player player = s.join();
            s.device.bothWays(link -> link.loss(0.1));
            player.send(Stage.CALLS, 20_000);
            s.connection.send(Stage.CALLS, new byte[50_000]);
            player.close("bye");
            Stage.require(!player.send(Stage.CALLS, 1), "a send was taken after the close");
            Stage.require(!s.playerEnds(8, "CLOSED").unconfirmed(), player.ending);
            s.serverEnds(1, CLOSED_BY_PEER);
            Stage.require(s.receivedLengths.contains(20_000) && player.receivedLengths.contains(50_000), "data lost");
        });
        SCENES.put("a close behind a slow upload", s -> {
            s.join().send(Stage.CALLS, 200_000);
            s.device.uplink().rate(128_000, 16_000);
            s.player.close("bye");
            Stage.require(!s.playerEnds(25, "CLOSED").unconfirmed(), s.player.ending);
        });
        SCENES.put("a close behind a slow download", s -> {
            s.join().close("bye");
            s.device.downlink().rate(128_000, 16_000);
            s.connection.send(Stage.CALLS, new byte[200_000]);
            s.playerEnds(25, "CLOSED");
            Stage.require(s.player.receivedLengths.contains(200_000), s.player.ending);
        });
        SCENES.put("a close into an outage", s -> {
            s.join();
            s.device.uplink().cut();
            s.player.send(Stage.CALLS, 10);
            s.player.close("bye");
            Stage.require(s.playerEnds(5.5, "CLOSED").unconfirmed(), s.player.ending);
        });
        SCENES.put("a close while both games answer each other", s -> {
            Player player = s.join();
            s.onMessage = message -> s.connection.send(message);
            player.afterPoll = () -> player.send(Stage.CALLS, 10);
            s.sim.runFor(ofSeconds(1));
            player.close("bye");
            Stage.require(!s.playerEnds(1, "CLOSED").unconfirmed(), player.ending);
        });
        SCENES.put("calls that cross a close are answered under loss", s -> {
            callAndAnswer(s, () -> s.player.close("bye"));
            Stage.require(!s.playerEnds(4, "CLOSED").unconfirmed(), s.player.ending);
            s.serverEnds(1, CLOSED_BY_PEER);
            Stage.require(s.receivedLengths.size() == 100, s.receivedLengths.size() + " answers");
        });
        SCENES.put("both ends close at once", s -> {
            callAndAnswer(s, () -> {
                s.player.close("bye");
                s.connection.close("bye");
            });
            s.playerEnds(4, "CLOSED");
            s.serverEnds(1, CLOSED);
            Stage.require(s.receivedLengths.size() == 100, s.receivedLengths.size() + " answers");
        });
        SCENES.put("a quit with data in flight", s -> {
            s.join().send(Stage.CALLS, 20);
            s.player.quit();
            s.serverEnds(0.1, CLOSED_BY_PEER);
            Stage.require(s.receivedLengths.contains(20), "the last message was not sent");
        });
    }

    private static void beingEnded() {
        SCENES.put("calls that cross a drain are answered under loss", s -> {
            callAndAnswer(s, () -> s.server.drain("update", ofSeconds(10)));
            Stage.require(s.playerEnds(4, "CLOSED_BY_PEER").text().equals("update"), s.player.ending);
            s.serverEnds(1, CLOSED);
            Stage.require(s.receivedLengths.size() == 100, s.receivedLengths.size() + " answers");
        });
        SCENES.put("a drain waits for a game that polls late", s -> {
            callAndAnswer(s, () -> s.server.drain("update", ofSeconds(10)));
            s.player.polls = false;
            s.sim.runFor(ofSeconds(2));
            s.player.polls = true;
            s.playerEnds(3, "CLOSED_BY_PEER");
            s.serverEnds(1, CLOSED);
            Stage.require(s.receivedLengths.size() == 100, s.receivedLengths.size() + " answers");
        });
        SCENES.put("a drain's deadline cuts data off", s -> {
            s.join();
            s.device.downlink().rate(128_000, 16_000);
            s.connection.send(Stage.CALLS, new byte[200_000]);
            s.server.drain("update", ofSeconds(1));
            s.playerEnds(3, "TRUNCATED");
        });
        SCENES.put("a kick", s -> {
            s.join();
            s.connection.kick(-4003, "cheating");
            Player.Ending ending = s.playerEnds(0.2, "KICKED");
            Stage.require(ending.code() == -4003 && ending.text().equals("cheating"), ending);
        });
        SCENES.put("a second login", s -> {
            Player first = s.join();
            s.dial(s.ticket());
            s.player = first;
            s.playerEnds(1, "REPLACED");
        });
        SCENES.put("the server's handler throws", s -> {
            s.onMessage = message -> {
                throw new IllegalStateException("the scene asks for this");
            };
            s.join().send(Stage.CALLS, 1);
            s.playerEnds(0.2, "PEER_FAILED");
        });
        SCENES.put("the server dies", s -> {
            Player player = s.join();
            s.cloud.crash();
            Stage.require(!s.within(8, () -> player.ending != null), "it gave up early");
            s.playerEnds(2.2, "TIMED_OUT");
        });
        SCENES.put("the server restarts", s -> {
            s.join().afterPoll = () -> s.player.send(Stage.STATE, 10);
            s.cloud.crash();
            s.listen();
            s.playerEnds(1, "RESET");
        });
        SCENES.put("a game that stops reading loses its seat", s -> {
            s.settings = builder -> builder.set(Timing.SLOW_PEER_TIMEOUT, ofSeconds(3));
            s.join().polls = false;
            s.cloud.every(ofMillis(500), () -> s.connection.send(Stage.CALLS, new byte[10]));
            s.serverEnds(5, TOO_SLOW);
        });
    }

    private static void beingAway() {
        SCENES.put("a freeze that outlasts the connect timeout", s -> {
            s.listen();
            Player player = s.dial(s.ticket());
            s.sim.runFor(ofMillis(20));
            s.device.pause(ofSeconds(12));
            Stage.require(s.within(14, () -> player.opened), player.ending);
        });
        SCENES.put("a sleep that outlasts the idle timeout, but not the server's", s -> {
            s.settings = builder -> builder.set(Timing.IDLE_TIMEOUT, ofSeconds(60));
            s.join();
            s.device.sleep(ofSeconds(30), Sleep.RADIO_OFF);
            s.sim.runFor(ofSeconds(31));
            s.playsOn();
        });
        SCENES.put("a sleep that outlasts the close timeout", s -> {
            s.join().send(Stage.CALLS, 100_000);
            s.player.close("bye");
            s.sim.runFor(ofMillis(20));
            s.device.sleep(ofSeconds(7), Sleep.RADIO_OFF);
            Stage.require(!s.playerEnds(10, "CLOSED").unconfirmed(), s.player.ending);
        });
        SCENES.put("a sleep that outlasts the server's timeout", s -> {
            s.join();
            s.device.sleep(ofSeconds(60), Sleep.RADIO_OFF);
            s.playerEnds(61, "RESET");
        });
        SCENES.put("a sleep that outlasts the server", s -> {
            s.join();
            s.cloud.crash();
            s.device.sleep(ofSeconds(60), Sleep.RADIO_OFF);
            s.playerEnds(61, "TIMED_OUT");
        });
        SCENES.put("the device's clock stops", s -> stopClock(s, s.device, true));
        SCENES.put("the server's clock stops", s -> stopClock(s, s.cloud, true));
        SCENES.put("the server's clock stops while all is quiet", s -> stopClock(s, s.cloud, false));
    }

    private static void playing() {
        SCENES.put("a new address", s -> {
            s.join();
            s.device.changeAddress("10.0.9.9");
            s.playsOn();
        });
        SCENES.put("the delivered tag names a state that the server has", s -> {
            Player player = s.join();
            Stage.require(player.deliveredTag(Stage.STATE) == Long.MIN_VALUE, "there is a tag before any send");
            s.device.bothWays(link -> link.loss(0.2));
            long last = Long.MIN_VALUE;
            for (int length = 1; length <= 200; length++) {
                player.sendTagged(Stage.STATE, length);
                s.sim.runFor(ofMillis(20));
                long tag = player.deliveredTag(Stage.STATE);
                Stage.require(tag == last || (tag > last && s.receivedLengths.contains((int) tag)), "tag " + tag);
                last = tag;
            }
            Stage.require(last > 180, "the tag is only " + last);
        });
        SCENES.put("an outage below the idle timeout", s -> {
            s.join().afterPoll = () -> s.player.send(Stage.CALLS, 100);
            s.device.bothWays(link -> link.outage(ofSeconds(7)));
            s.sim.runFor(ofSeconds(8));
            s.playsOn();
        });
        SCENES.put("jitter and loss do not slow a game", s -> {
            s.device.bothWays(link -> link.delay(ofMillis(100)).jitter(ofMillis(40)));
            s.join();
            s.device.bothWays(link -> link.loss(0.05));
            requireFreshState(s, 400);
        });
        SCENES.put("an uplink fades below the game's rate", s -> {
            s.join();
            s.sim.after(ofSeconds(1), () -> s.device.uplink().rate(160_000, 1_000_000));
            requireFreshState(s, 1000);
        });
        SCENES.put("an upload does not lag the game", s -> {
            s.join();
            s.device.uplink().rate(2_000_000, 1_000_000);
            s.device.every(ofMillis(50), () -> s.player.send(Stage.CALLS, 100_000));
            requireFreshState(s, 200);
        });
    }

    /** The server makes 100 calls as the connection is ended, and the player answers each. */
    private static void callAndAnswer(Stage s, Runnable end) {
        Player player = s.join();
        s.device.bothWays(link -> link.loss(0.1));
        player.onMessage = (channel, length) -> player.send(channel, 500);
        for (int i = 0; i < 100; i++) {
            s.connection.send(Stage.CALLS, new byte[100]);
        }
        end.run();
    }

    private static void stopClock(Stage s, SimHost sleeper, boolean playing) {
        Player player = s.join();
        if (playing) {
            player.afterPoll = () -> player.send(Stage.STATE, 10);
        }
        s.sim.runFor(ofSeconds(2));
        sleeper.sleep(ofSeconds(3), Sleep.CLOCK_STOPS, Sleep.RADIO_OFF);
        s.sim.runFor(ofSeconds(4));
        long errorMs = (player.serverClock().timeNs() - s.server.nanoTime()) / 1_000_000;
        Stage.require(Math.abs(errorMs) < 20, "the offset is wrong by " + errorMs + " ms");
    }

    /** Sends a state in each frame for 16 s. Its length tells the frame, and so its age when it arrives. */
    private static void requireFreshState(Stage s, long mostAgeMs) {
        List<Long> sentNs = new ArrayList<>();
        List<Long> agesMs = new ArrayList<>();
        int leastBytes = 100;
        s.player.afterPoll = () -> {
            s.player.send(Stage.STATE, leastBytes + sentNs.size());
            sentNs.add(s.sim.nowNs());
        };
        s.sim.runFor(ofSeconds(12));
        s.onMessage = message -> {
            if (message.channel().equals(Stage.STATE)) {
                agesMs.add((s.sim.nowNs() - sentNs.get(message.length() - leastBytes)) / 1_000_000);
            }
        };
        s.sim.runFor(ofSeconds(4));
        Stage.require(agesMs.size() > 40, "only " + agesMs.size() + " states arrived");
        Stage.require(Collections.max(agesMs) <= mostAgeMs, "a state was " + Collections.max(agesMs) + " ms old");
    }
}
