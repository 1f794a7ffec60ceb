package io.tickwire.tools.simulate;

import static java.time.Duration.ofMillis;

import io.tickwire.internal.support.Require;
import io.tickwire.sim.Link;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Sleep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** The faults of the network and of the hosts. */
final class Weather {
    static final int NO_MTU = 65_507;
    static final int MAX_DRIFT_PPM = 1000;

    private static final int LEAST_MTU = 548;
    private static final int MAX_DEAD_ADDRESSES = 3;
    private static final int FADE_QUEUE_BYTES = 60_000;
    private static final int RECOVERED_BITS_PER_SECOND = 5_000_000;

    private final World world;
    private final Dice dice;
    private final Map<SimHost, Long> sendsFailUntilNs = new HashMap<>();
    private final Set<SimHost> dualStack = new HashSet<>();
    private final Set<SimHost> clockStopped = new HashSet<>();
    private int lastAddress;

    Weather(World world) {
        this.world = world;
        this.dice = world.dice;
    }

    /** Makes a host whose clock may be about to wrap or may drift, and whose timers may be coarse. */
    SimHost newHost() {
        SimHost host = world.sim.host(newAddress()).kernelTimestamps(dice.oneIn(2));
        if (dice.oneIn(2)) {
            host.setNanoTime(dice.pick(List.of(Long.MAX_VALUE, 0L))
                    - dice.millis(1, 3000).toNanos());
        }
        if (dice.oneIn(3)) {
            host.clockDrift(dice.between(-MAX_DRIFT_PPM, MAX_DRIFT_PPM));
        }
        return dice.oneIn(6) ? host.cyclePeriod(ofMillis(1), dice.millis(1, 16)) : host;
    }

    /** Gives a host an IPv4 address, and at times a second one and one of IPv6. Returns them. */
    List<String> giveAddresses(SimHost host) {
        List<String> ips = new ArrayList<>(List.of(host.toString()));
        if (dice.oneIn(3)) {
            ips.add(newAddress());
        }
        if (dice.oneIn(2)) {
            ips.add(newIpv6Address());
            dualStack.add(host);
        }
        host.addresses(ips.toArray(String[]::new));
        return ips;
    }

    /** Makes a name resolve to a host's addresses and to some dead ones, in any order. */
    void name(String name, List<String> liveIps) {
        List<String> ips = new ArrayList<>(liveIps);
        for (int dead = dice.between(0, MAX_DEAD_ADDRESSES); dead > 0; dead--) {
            ips.add(dice.oneIn(2) ? newAddress() : newIpv6Address());
        }
        Collections.shuffle(ips, new Random(dice.random().nextLong()));
        world.referee.note(name, "resolves to", ips);
        world.sim.name(name, ips.toArray(String[]::new));
    }

    private String newAddressFor(SimHost host) {
        return dualStack.contains(host) && dice.oneIn(2) ? newIpv6Address() : newAddress();
    }

    private String newIpv6Address() {
        return "fd00::" + Integer.toHexString(++lastAddress);
    }

    private String newAddress() {
        lastAddress++;
        return "10.0." + lastAddress / 200 + "." + (1 + lastAddress % 200);
    }

    /** Gives a client's links a new character. */
    void change(SimHost host) {
        host.bothWays(link -> {
            Duration delay = dice.millis(1, 120);
            double loss = dice.shareOrNone(0.25);
            int bitsPerSecond = dice.oneIn(2) ? 0 : dice.scale(500_000, 100_000_000);
            link.delay(delay)
                    .jitter(dice.oneIn(2) ? Duration.ZERO : dice.millis(1, 30))
                    .loss(loss)
                    .burstLoss(dice.shareOrNone(0.1), dice.between(2, 10))
                    .duplicate(dice.shareOrNone(0.2))
                    .corrupt(world.unauthenticated ? 0 : dice.shareOrNone(0.05))
                    .reorder(dice.shareOrNone(0.3), dice.millis(1, 400))
                    .batches(dice.oneIn(4) ? dice.millis(1, 10) : Duration.ZERO)
                    .rate(bitsPerSecond, dice.scale(5000, 60_000))
                    .mtu(dice.oneIn(8) ? dice.between(1200, 1500) : NO_MTU);
            world.referee.note(
                    host, "has a link of", delay.toMillis(), "ms, loss", (float) loss, "and bit/s", bitsPerSecond);
        });
    }

    /** Does one thing to a node's host that its connections should survive, unless the world is harsh. */
    void strike(Application node, boolean mayMove) {
        SimHost host = node.host;
        Duration length = dice.millis(20, world.harsh ? 15_000 : 2000);
        switch (dice.between(0, mayMove ? 13 : 6)) {
            case 0 ->
                tell(node, "loses its uplink for", length, () -> host.uplink().outage(length));
            case 1 ->
                tell(
                        node,
                        "loses its downlink for",
                        length,
                        () -> host.downlink().outage(length));
            case 2 -> tell(node, "is paused for", length, () -> host.pause(length));
            case 3 -> tell(node, "cannot send for", length, () -> failSends(host, length));
            case 4 -> tell(node, "stops polling for", length, () -> node.stopPolling(length));
            case 5 -> tell(node, "sets its wall clock back by", length, () -> host.shiftWallClock(length.negated()));
            case 6 -> {
                Sleep[] effects = Stream.of(Sleep.values())
                        .filter(effect -> dice.oneIn(2))
                        .toArray(Sleep[]::new);
                if (List.of(effects).contains(Sleep.CLOCK_STOPS)) {
                    clockStopped.add(host);
                }
                tell(node, "sleeps with " + List.of(effects) + " for", length, () -> host.sleep(length, effects));
            }
            case 7 -> tell(node, "gets new", "ports", host::rebindPorts);
            case 8 -> tell(node, "gets a new", "address", () -> host.changeAddress(newAddressFor(host)));
            case 9 -> tell(node, "gets a new", "route", () -> host.changeRoute(newAddressFor(host)));
            case 10 -> {
                int mtu = dice.oneIn(4) ? NO_MTU : dice.between(LEAST_MTU, 1500);
                Link link = dice.oneIn(2) ? host.uplink() : host.downlink();
                String way = link.equals(host.uplink()) ? "up" : "down";
                tell(node, "has on its way " + way + " an MTU of", mtu, () -> link.mtu(mtu));
            }
            case 11 -> fade(node, length);
            case 12 -> hiccup(node, length);
            default -> change(host);
        }
    }

    /** Slows the way to a node to a trickle, behind a queue of seconds. The link that comes back is a good one. */
    private void fade(Application node, Duration length) {
        int bitsPerSecond = dice.scale(64_000, 500_000);
        Link link = node.host.downlink();
        tell(
                node,
                "fades to " + bitsPerSecond + " bit/s for",
                length,
                () -> link.rate(bitsPerSecond, FADE_QUEUE_BYTES));
        world.sim.after(length, () -> link.rate(RECOVERED_BITS_PER_SECOND, FADE_QUEUE_BYTES));
    }

    /** Adds to one way's delay for a while, with no queue behind it. */
    private void hiccup(Application node, Duration length) {
        Link link = dice.oneIn(2) ? node.host.uplink() : node.host.downlink();
        Duration usual = Duration.ofNanos(link.delayNs());
        Duration longer = usual.plus(dice.millis(10, 150));
        tell(node, "has a delay of " + longer.toMillis() + " ms for", length, () -> link.delay(longer));
        world.sim.after(length, () -> link.delay(usual));
    }

    private void failSends(SimHost host, Duration length) {
        host.failSends(length);
        sendsFailUntilNs.merge(host, world.sim.nowNs() + length.toNanos(), Math::max);
    }

    /** Tells whether a host's monotonic clock has ever stopped, which looks to it like a step of the wall clock. */
    boolean hasClockStopped(SimHost host) {
        return clockStopped.contains(host);
    }

    /** Tells whether a host has been without a route at some time since {@code timeNs}. */
    boolean failedSendsSince(SimHost host, long timeNs) {
        return sendsFailUntilNs.getOrDefault(host, Long.MIN_VALUE) >= timeNs;
    }

    private void tell(Application node, String what, Object detail, Runnable fault) {
        world.referee.note(node, what, Require.show(detail));
        fault.run();
    }

    static void heal(Application node) {
        node.host.bothWays(Link::heal).restoreSends().resume();
        node.stopPolling(Duration.ZERO);
    }
}
