import static io.tickwire.CloseReason.Cause.CLOSED_BY_PEER;
import static io.tickwire.CloseReason.Cause.CONNECT_TIMED_OUT;
import static io.tickwire.CloseReason.Cause.DECLINED;
import static io.tickwire.CloseReason.Cause.REDIRECTED;
import static io.tickwire.CloseReason.Cause.REFUSED;
import static io.tickwire.CloseReason.Cause.TOKEN_REQUIRED;
import static io.tickwire.CloseReason.Cause.UNREACHABLE;
import static io.tickwire.CloseReason.Cause.WRONG_KEY;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.CloseReason;
import io.tickwire.GatewayAddress;
import io.tickwire.Key;
import io.tickwire.Ticket;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A player who is sent to another server. */
final class RedirectScenes {
    private RedirectScenes() {}

    static void addTo(Map<String, Consumer<Stage>> scenes) {
        switching(scenes);
        staying(scenes);
        endingMeanwhile(scenes);
    }

    private static void switching(Map<String, Consumer<Stage>> scenes) {
        scenes.put("each call goes to one server, in order, under loss", s -> {
            Player player = s.join();
            s.device.bothWays(link -> link.loss(0.1).duplicate(0.05).reorder(0.1, ofMillis(30)));
            List<List<Integer>> sent = List.of(new ArrayList<>(), new ArrayList<>());
            player.afterPoll = () -> {
                int length = 1 + sent.get(0).size() + sent.get(1).size();
                Stage.require(player.send(Stage.CALLS, length), "a send was refused");
                sent.get(player.switches).add(length);
            };
            s.sim.runFor(ofMillis(500));
            Stage zone = s.redirect(s.addZone());
            requireSwitch(s, 6);
            player.afterPoll = () -> {};
            s.sim.runFor(ofSeconds(2));
            Stage.require(s.receivedLengths.equals(sent.get(0)), "the old server got " + s.receivedLengths);
            Stage.require(zone.receivedLengths.equals(sent.get(1)), "the new server got " + zone.receivedLengths);
        });
        scenes.put("a switch leaves no gap in play", s -> {
            Player player = s.join();
            Stage zone = s.addZone();
            List<Long> heardNs = new ArrayList<>();
            player.afterPoll = () -> player.send(Stage.STATE, 10);
            player.onMessage = (channel, length) -> heardNs.add(s.sim.nowNs());
            s.onMessage = message -> s.connection.send(message);
            zone.onMessage = message -> zone.connection.send(message);
            s.sim.runFor(ofMillis(500));
            s.redirect(zone);
            requireSwitch(s, 1);
            s.sim.runFor(ofSeconds(1));
            long gapNs = IntStream.range(1, heardNs.size())
                    .mapToLong(i -> heardNs.get(i) - heardNs.get(i - 1))
                    .max()
                    .orElseThrow();
            Stage.require(zone.receivedLengths.size() > 50 && gapNs <= 34_000_000, "a gap of " + gapNs + " ns");
        });
        scenes.put("the old server's backlog arrives, and its calls are answered there", s -> {
            Player player = s.join();
            s.device.downlink().rate(1_000_000, 30_000);
            player.onMessage = (channel, length) -> player.reply(channel, 5);
            Stage zone = s.redirect(s.addZone());
            for (int i = 0; i < 100; i++) {
                s.connection.send(Stage.CALLS, new byte[2000]);
            }
            Stage.require(s.within(2, () -> player.switches == 1), "no switch");
            Stage.require(player.receivedLengths.size() < 100, "the backlog was gone before the switch");
            requireSwitch(s, 8);
            Stage.require(s.receivedLengths.size() == 100, s.receivedLengths.size() + " answers");
            Stage.require(zone.receivedLengths.isEmpty(), "an answer went to the new server");
        });
        scenes.put("a long ticket, a join payload and the new server's clock", s -> {
            Player player = s.join();
            Stage zone = s.addZone();
            zone.cloud.setNanoTime(Long.MAX_VALUE - 1_000_000_000);
            zone.onJoin = request -> {
                if (Arrays.equals(request.payload(), Player.JOIN_PAYLOAD)) {
                    request.accept(null);
                }
            };
            zone.listen();
            s.device.downlink().dropNext(2);
            String hash = "ab".repeat(32);
            s.connection.redirect(
                    zone.ticket().withGateway(GatewayAddress.of("https://g.example/" + "a".repeat(230), hash, hash)));
            requireSwitch(s, 3);
            s.sim.runFor(ofSeconds(1));
            long errorNs = player.serverClock().timeNs() - zone.server.nanoTime();
            Stage.require(Math.abs(errorNs) < 10_000_000, "the clock is wrong by " + errorNs + " ns");
        });
        scenes.put("a chain of servers that each redirect at once", s -> {
            Player player = s.join();
            Stage last = s;
            for (int hop = 0; hop < 8; hop++) {
                Stage zone = last.redirect(s.addZone());
                Stage.require(s.within(1, () -> zone.connection != null), "hop " + hop + " failed");
                last = zone;
            }
            Stage.require(s.within(1, () -> player.left.size() == 8), player.left);
            last.playsOn();
        });
    }

    private static void staying(Map<String, Consumer<Stage>> scenes) {
        scenes.put("a redirect is declined under loss, ignored, and then followed", s -> {
            s.join().answer = Player.Answer.DECLINE;
            s.device.bothWays(link -> link.loss(0.2));
            Stage zone = s.redirect(s.addZone());
            Stage.require(s.redirectFails(5, DECLINED).text().equals(Player.DECLINE_REASON), "the reason is lost");
            s.device.bothWays(link -> link.loss(0));
            s.player.answer = Player.Answer.NONE;
            s.connection.redirect(zone.ticket());
            s.redirectFails(2, DECLINED);
            s.playsOn();
            s.player.answer = Player.Answer.FOLLOW;
            s.connection.redirect(zone.ticket());
            requireSwitch(s, 2);
            Stage.require(s.player.redirects == 3, "the game was asked " + s.player.redirects + " times");
        });
        scenes.put("the new server refuses", s -> {
            s.join();
            Stage zone = s.addZone();
            zone.onJoin = request -> request.refuse("zone closed");
            s.redirect(zone);
            Stage.require(requireStay(s, 1, REFUSED).text().equals("zone closed"), "the reason is lost");
        });
        scenes.put("the new server is silent", s -> {
            s.join();
            s.connection.redirect(s.addZone().ticket());
            s.sim.runFor(ofSeconds(5));
            s.playsOn();
            requireStay(s, 6, CONNECT_TIMED_OUT);
        });
        scenes.put("the new server has no route", s -> {
            s.device.addresses("10.0.0.2");
            s.join();
            s.connection.redirect(s.ticket().withAddress(new InetSocketAddress("fd00::7", 7777)));
            requireStay(s, 1, UNREACHABLE);
        });
        scenes.put("the new server has another key, or wants a token", s -> {
            s.join();
            Stage zone = s.addZone();
            zone.listen();
            s.connection.redirect(Ticket.pinned(zone.cloud.address(7777), Key.insecureFromSeed(9).publicKey()));
            requireStay(s, 1, WRONG_KEY);
            s.connection.redirect(Ticket.pinned(zone.cloud.address(7777), Stage.KEY.publicKey()));
            requireStay(s, 1, TOKEN_REQUIRED);
        });
    }

    private static void endingMeanwhile(Map<String, Consumer<Stage>> scenes) {
        scenes.put("the player leaves during the join", s -> {
            Stage zone = startJoin(s);
            s.player.close("bye");
            s.playerEnds(2, "CLOSED");
            s.serverEnds(1, CLOSED_BY_PEER);
            requireNoArrival(s, zone);
        });
        scenes.put("the player is kicked during the join", s -> {
            Stage zone = startJoin(s);
            s.connection.kick(7, "cheating");
            s.playerEnds(2, "KICKED");
            requireNoArrival(s, zone);
        });
        scenes.put("the old server closes during the join", s -> {
            Stage zone = startJoin(s);
            s.connection.close("update");
            Stage.require(s.within(2, () -> s.player.switches == 1 && s.player.left.size() == 1), s.player.ending);
            Stage.require(s.player.left.getFirst().cause().equals("CLOSED_BY_PEER"), s.player.left);
            zone.playsOn();
        });
        scenes.put("the old server closes during a join that fails", s -> {
            startJoin(s).onJoin = request -> request.refuse("zone closed");
            s.connection.close("update");
            s.playerEnds(2, "CLOSED_BY_PEER");
            Stage.require(s.player.failedJoins.size() == 1, s.player.failedJoins);
        });
        scenes.put("the old server's last message is lost for good", s -> {
            startJoin(s);
            s.sim.runFor(ofMillis(100));
            s.cloud.uplink().loss(1);
            s.connection.send(Stage.CALLS, new byte[4]);
            Stage.require(s.within(8, () -> s.player.left.size() == 1), "the old connection did not end");
            Stage.require(s.player.left.getFirst().unconfirmed(), s.player.left);
        });
        scenes.put("the old server dies during the join", s -> {
            Stage zone = startJoin(s);
            s.cloud.crash();
            s.player.send(Stage.CALLS, 10);
            Stage.require(s.within(2, () -> s.player.switches == 1), "no switch");
            zone.playsOn();
            Stage.require(s.within(6, () -> s.player.left.size() == 1), "the old connection did not end");
            Stage.require(s.player.left.getFirst().unconfirmed(), s.player.left);
            zone.playsOn();
        });
    }

    /** Returns a distant server that the player has begun to join. */
    private static Stage startJoin(Stage s) {
        Player player = s.join();
        Stage zone = s.addZone();
        zone.cloud.bothWays(link -> link.delay(ofMillis(100)));
        s.redirect(zone);
        Stage.require(s.within(1, () -> player.redirects == 1), "the game was not asked");
        return zone;
    }

    private static void requireSwitch(Stage s, int seconds) {
        s.serverEnds(seconds, REDIRECTED);
        Stage.require(s.within(seconds, () -> s.player.left.size() == 1), "the old connection did not end");
        Player.Ending old = s.player.left.getFirst();
        Stage.require(old.cause().equals("REDIRECTED") && !old.unconfirmed() && !s.ending.unconfirmedData(), old);
        Stage.require(s.player.switches == 1 && s.player.ending == null, s.player.ending);
    }

    private static CloseReason requireStay(Stage s, int seconds, CloseReason.Cause cause) {
        CloseReason reason = s.redirectFails(seconds, cause);
        Stage.require(s.player.failedJoins.getLast().cause().equals(cause.name()), s.player.failedJoins);
        s.playsOn();
        return reason;
    }

    private static void requireNoArrival(Stage s, Stage zone) {
        s.sim.runFor(ofSeconds(2));
        Stage.require(zone.connection == null && s.player.switches == 0, "the player has turned up");
        Stage.require(s.player.failedJoins.size() == 1, s.player.failedJoins);
    }
}
