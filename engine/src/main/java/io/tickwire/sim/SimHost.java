package io.tickwire.sim;

import static io.tickwire.sim.Timeline.nanos;

import io.tickwire.Endpoint;
import io.tickwire.Protocol;
import io.tickwire.internal.endpoint.EndpointBuilder;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.support.Require;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * A simulated machine with its own addresses and clocks, and any number of endpoints. A datagram crosses its sender's
 * {@link #uplink()} and then its receiver's {@link #downlink()}, so a server's links are shared by all its players.
 */
public final class SimHost {
    private static final long FIRST_EPOCH_MILLIS =
            Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();
    private static final double MAX_DRIFT_PPM = 100_000;

    final Simulation simulation;
    final Ports ports = new Ports();
    final Cpu cpu;
    final List<SimProcess> processes = new ArrayList<>();
    final HostAddresses addresses;
    final HostClock clock;
    boolean kernelTimestamps;
    boolean canForbidFragments = true;
    private boolean reportsClosedPorts;

    private final SplittableRandom seeds;
    private final Link uplink;
    private final Link downlink;
    private final Hooks hooks = new Hooks();
    private final List<Task> tasks = new ArrayList<>();
    private final List<SimHost> unreachable = new ArrayList<>();
    private long wallOffsetMillis = FIRST_EPOCH_MILLIS;
    private long sendsFailUntilNs;
    private long radioOffUntilNs;

    SimHost(Simulation simulation, Address ip, SplittableRandom seeds) {
        this.simulation = simulation;
        this.seeds = seeds;
        addresses = new HostAddresses(ip);
        clock = new HostClock(simulation.timeline);
        cpu = new Cpu(simulation.timeline, seeds.split());
        uplink = new Link(simulation.timeline, seeds.split(), simulation.fabric::route);
        downlink = new Link(simulation.timeline, seeds.split(), this::receive);
    }

    /** Starts describing an endpoint that runs on this host. */
    public Endpoint.Builder builder(Protocol protocol) {
        return new EndpointBuilder(protocol, this::newHost);
    }

    /** Returns this host's first address, as it is now, with a port. */
    public InetSocketAddress address(int port) {
        return addresses.first().withPort(port);
    }

    /**
     * Gives this host exactly these literal addresses, which share its links and ports. It sends from the first of the
     * destination's family, IPv4 or IPv6, and from now on a send fails if it has none of that family.
     */
    public SimHost addresses(String... ips) {
        List<Address> parsed = Fabric.parseAll(ips);
        parsed.forEach(ip -> simulation.fabric.requireFree(ip, this));
        addresses.set(parsed);
        simulation.fabric.readdress(this);
        return this;
    }

    /** Makes a name resolve to all the addresses that this host has at the time, everywhere in the simulation. */
    public SimHost named(String hostName) {
        simulation.fabric.name(hostName, addresses::resolved);
        return this;
    }

    /** Returns the link that carries what this host sends. */
    public Link uplink() {
        return uplink;
    }

    /** Returns the link that carries what this host receives. */
    public Link downlink() {
        return downlink;
    }

    /** Applies the same change to both links. */
    public SimHost bothWays(Consumer<Link> change) {
        change.accept(uplink);
        change.accept(downlink);
        return this;
    }

    /** Gives both links the rate, queue, delay and jitter of an ordinary player's link. */
    public SimHost preset(LinkPreset preset) {
        preset.applyToUplink(uplink);
        preset.applyToDownlink(downlink);
        return this;
    }

    /** Binds a bare socket; port 0 picks a free one. */
    public RawSocket rawSocket(int port) {
        Require.between("port", port, 0, 65_535);
        return new RawSocket(this, port);
    }

    /** Runs a game loop on this host's clock: it skips its turns during a pause, and ends with a crash. */
    public Task every(Duration period, Runnable action) {
        return untilCrash(SimTimer.every(simulation.timeline, period, clock::toSimulatedNs, () -> {
            if (!cpu.isPaused()) {
                action.run();
                afterStep();
            }
        }));
    }

    /** Runs an action after each task and each agent cycle of this host, until a crash. */
    public Task afterEachStep(Runnable action) {
        return untilCrash(hooks.add(action));
    }

    /** Freezes the host, as a garbage collector does. Datagrams wait in its socket buffers, as far as they fit. */
    public SimHost pause(Duration length) {
        return freezeUntil(simulation.nowNs() + nanos("pause", length), List.of());
    }

    /** Freezes the host until {@link #resume()}. */
    public SimHost pause() {
        return freezeUntil(Long.MAX_VALUE, List.of());
    }

    /** Is a pause during which the radio may be off and the monotonic clock may stop, as on a phone or a laptop. */
    public SimHost sleep(Duration length, Sleep... effects) {
        return freezeUntil(simulation.nowNs() + nanos("sleep", length), List.of(effects));
    }

    /** Ends a pause or a sleep. */
    public SimHost resume() {
        return pause(Duration.ZERO);
    }

    /** Lets agents run only once a period, as with a coarse timer. Zero, the default, wakes them at once. */
    public SimHost cyclePeriod(Duration period) {
        return cyclePeriod(period, period);
    }

    /** Lets agents run only at random intervals, as in a game with uneven frames. */
    public SimHost cyclePeriod(Duration shortest, Duration longest) {
        long longestNs = nanos("longest", longest);
        cpu.cyclePeriod(
                Require.between("shortest", shortest, Duration.ZERO, longest).toNanos(), longestNs);
        return reschedule();
    }

    /** Stamps datagrams on arrival, as the Linux path does. By default they are stamped when the agent reads them. */
    public SimHost kernelTimestamps(boolean enabled) {
        kernelTimestamps = enabled;
        return this;
    }

    /** With false, the host's sockets lack the don't-fragment option, as on JDK 17. By default they have it. */
    public SimHost canForbidFragments(boolean can) {
        canForbidFragments = can;
        return this;
    }

    /**
     * Answers a datagram for a closed port with ICMP "port unreachable", which reaches the sender at once. By default
     * the host is silent, as behind a firewall.
     */
    public SimHost reportClosedPorts(boolean enabled) {
        reportsClosedPorts = enabled;
        return this;
    }

    /** Sets the monotonic clock, for instance just below {@link Long#MAX_VALUE}. No endpoint may be running. */
    public SimHost setNanoTime(long nanoTime) {
        if (!processes.isEmpty()) {
            throw new IllegalStateException("the monotonic clock of " + this + " cannot jump under a running endpoint");
        }
        clock.set(nanoTime);
        return this;
    }

    /**
     * Makes the monotonic clock run fast from now on, or slow if {@code partsPerMillion} is negative, and with it the
     * host's arrival stamps and timers. The wall clock stays true.
     */
    public SimHost clockDrift(double partsPerMillion) {
        clock.drift(Require.between("partsPerMillion", partsPerMillion, -MAX_DRIFT_PPM, MAX_DRIFT_PPM));
        return reschedule();
    }

    /** Returns the monotonic clock, which by default equals {@link Simulation#nowNs()}. */
    public long nanoTime() {
        return clock.nanoTime();
    }

    /** Moves the wall clock forward, or back if {@code jump} is negative. */
    public SimHost shiftWallClock(Duration jump) {
        wallOffsetMillis += jump.toMillis();
        return this;
    }

    /** Returns the wall clock, which starts at 2030-01-01T00:00:00Z. */
    public Instant wallClock() {
        return Instant.ofEpochMilli(epochMillis());
    }

    /**
     * Moves the host and all its sockets to another address without telling its endpoints, and gives up the old one. A
     * host with several replaces its first of the same family.
     */
    public SimHost changeAddress(String newIp) {
        addresses.change(simulation.fabric.requireFree(Fabric.parse(newIp), null));
        simulation.fabric.readdress(this);
        return this;
    }

    /**
     * Moves the default route of a family to a new address or an earlier one, as when a VPN comes up. The host keeps
     * the old address, but all that goes to or from it is lost without an error. A client's socket is connected with
     * its source address, and so goes on using the dead one until its endpoint disconnects it.
     */
    public SimHost changeRoute(String sourceIp) {
        addresses.routeThrough(simulation.fabric.requireFree(Fabric.parse(sourceIp), this));
        simulation.fabric.readdress(this);
        return this;
    }

    /** Gives every client socket a new public port without telling it, as a NAT does. The old ports go dead. */
    public SimHost rebindPorts() {
        ports.rebind();
        return this;
    }

    /** Makes every send fail for a while, as when an interface is down. */
    public SimHost failSends(Duration length) {
        sendsFailUntilNs = simulation.nowNs() + nanos("length", length);
        return this;
    }

    /** Makes every send to one host fail, as a firewall rule does, until {@link #restoreSends()}. */
    public SimHost failSendsTo(SimHost destination) {
        unreachable.add(destination);
        return this;
    }

    /** Ends all send failures. */
    public SimHost restoreSends() {
        unreachable.clear();
        return failSends(Duration.ZERO);
    }

    /** Kills the endpoints, sockets and tasks of this host with no goodbye. New ones can then start on it. */
    public SimHost crash() {
        processes.forEach(SimProcess::kill);
        processes.clear();
        tasks.forEach(Task::cancel);
        tasks.clear();
        ports.unbindAll();
        return resume();
    }

    @Override
    public String toString() {
        return address(0).getAddress().getHostAddress();
    }

    Host newHost() {
        SimProcess process = new SimProcess(this, seeds.split());
        processes.add(process);
        return process;
    }

    void transmit(PooledDatagram packet) {
        if (simulation.nowNs() < radioOffUntilNs || addresses.isDead(packet.source)) {
            packet.release();
        } else {
            uplink.offer(packet);
        }
    }

    long epochMillis() {
        return wallOffsetMillis + simulation.nowNs() / 1_000_000;
    }

    boolean canSendTo(Address destination) {
        for (int i = 0; i < unreachable.size(); i++) {
            if (unreachable.get(i).addresses.find(destination) != null) {
                return false;
            }
        }
        return simulation.nowNs() >= sendsFailUntilNs;
    }

    void afterStep() {
        hooks.run();
        simulation.hooks.run();
    }

    private void receive(PooledDatagram packet) {
        if (simulation.nowNs() < radioOffUntilNs) {
            packet.release();
            return;
        }
        if (reportsClosedPorts && !ports.isBound(packet.destination.port())) {
            SimHost sender = simulation.fabric.find(packet.source);
            if (sender != null) {
                sender.ports.onRefused(packet);
            }
        }
        ports.deliver(packet);
    }

    private SimHost freezeUntil(long endNs, List<Sleep> effects) {
        cpu.pauseUntil(endNs);
        radioOffUntilNs = effects.contains(Sleep.RADIO_OFF) ? endNs : 0;
        clock.stopUntil(effects.contains(Sleep.CLOCK_STOPS) ? endNs : simulation.nowNs());
        return reschedule();
    }

    private Task untilCrash(Task task) {
        tasks.add(task);
        return task;
    }

    private SimHost reschedule() {
        processes.forEach(SimProcess::reschedule);
        return this;
    }
}
