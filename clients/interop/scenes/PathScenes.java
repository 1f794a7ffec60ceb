import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.util.Map;
import java.util.function.Consumer;

/** Paths that die, and paths that only seem to. */
final class PathScenes {
    private PathScenes() {}

    static void addTo(Map<String, Consumer<Stage>> scenes) {
        scenes.put("a flow is dropped both ways", s -> dropFlow(s, true, true));
        scenes.put("a flow is dropped on its way up", s -> dropFlow(s, true, false));
        scenes.put("a flow is dropped on its way down", s -> dropFlow(s, false, true));
        scenes.put("an idle player's flow is dropped", s -> {
            s.join();
            int port = s.connection.remoteAddress().getPort();
            s.device.uplink().dropIf(datagram -> datagram.from().getPort() == port);
            s.sim.runFor(ofSeconds(5));
            s.playsOn();
        });
        scenes.put("a player who only listens loses the way up", s -> {
            s.join();
            s.cloud.every(ofMillis(33), () -> s.connection.send(Stage.STATE, new byte[10]));
            int port = s.connection.remoteAddress().getPort();
            s.device.uplink().dropIf(datagram -> datagram.from().getPort() == port);
            s.sim.runFor(ofSeconds(15));
            s.playsOn();
        });
        scenes.put("a flow is dropped after a queue has left a round trip of seconds", s -> {
            s.join();
            play(s);
            s.device.downlink().delay(ofMillis(2500));
            s.sim.runFor(ofMillis(2900));
            int port = s.connection.remoteAddress().getPort();
            s.device.uplink().dropIf(datagram -> datagram.from().getPort() == port);
            s.device.downlink().delay(ofMillis(25));
            requireCallsResume(s, 9);
        });
        scenes.put("a move from IPv6 to IPv4", s -> changeFamily(s, "fd00::2", "10.0.9.9"));
        scenes.put("a move from IPv4 to IPv6", s -> changeFamily(s, "10.0.0.2", "fd00::9"));
        scenes.put("the address in use goes silent", s -> {
            s.device.addresses("10.0.0.2", "fd00::2");
            s.joinByName();
            play(s);
            var used = s.connection.localAddress().getAddress();
            s.device.uplink().dropIf(datagram -> datagram.to().getAddress().equals(used));
            requireCallsResume(s, 3);
        });
        scenes.put("a server that pauses does not cost the port", s -> {
            s.join();
            play(s);
            int port = s.connection.remoteAddress().getPort();
            s.cloud.pause(ofMillis(1100 + s.sim.random().nextInt(3000)));
            requireCallsResume(s, 5);
            Stage.require(s.connection.remoteAddress().getPort() == port, "the port has changed");
        });
    }

    private static void dropFlow(Stage s, boolean up, boolean down) {
        s.join();
        s.device.bothWays(link -> link.loss(0.05));
        play(s);
        int port = s.connection.remoteAddress().getPort();
        s.device.uplink().dropIf(datagram -> up && datagram.from().getPort() == port);
        s.device.downlink().dropIf(datagram -> down && datagram.to().getPort() == port);
        requireCallsResume(s, 3);
    }

    private static void changeFamily(Stage s, String before, String after) {
        s.device.addresses(before);
        s.joinByName();
        play(s);
        s.device.addresses(after);
        requireCallsResume(s, 2);
    }

    private static void play(Stage s) {
        s.player.afterPoll = () -> s.player.send(Stage.CALLS, 20);
        s.onMessage = message -> s.connection.send(message);
        s.sim.runFor(ofSeconds(1));
    }

    private static void requireCallsResume(Stage s, int seconds) {
        s.player.send(Stage.CALLS, 33);
        Stage.require(s.within(seconds, () -> s.player.receivedLengths.contains(33)), "no answer: " + s.player.ending);
        s.sim.runFor(ofSeconds(12));
        s.playsOn();
    }
}
