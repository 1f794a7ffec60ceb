package io.tickwire.sim;

import static io.tickwire.sim.Timeline.nanos;

import io.tickwire.internal.support.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * One direction of a network path. It starts perfect, and any fault can be changed at any time; a change applies to the
 * datagrams offered after it. A share is a number from 0 to 1.
 *
 * <p>A datagram meets, in this order: the taps; the drop rule, outage, MTU and loss; duplication; the rate limit or
 * trace; corruption; delay, jitter and reordering; release in batches.
 */
public final class Link {
    private final Timeline timeline;
    private final RandomGenerator random;
    private final Consumer<PooledDatagram> farEnd;
    private final BurstLoss bursts = new BurstLoss();
    private final List<Consumer<SimDatagram>> taps = new ArrayList<>();
    private final Traffic offered = new Traffic();
    private final Traffic delivered = new Traffic();
    private final Traffic dropped = new Traffic();

    private Bottleneck bottleneck = new FixedRate(0, 0, 0);
    private Predicate<SimDatagram> dropRule = datagram -> false;
    private double lossShare;
    private double duplicateShare;
    private double corruptShare;
    private double reorderShare;
    private long delayNs;
    private long jitterNs;
    private long reorderNs;
    private long batchNs;
    private long downUntilNs;
    private long lastInOrderNs;
    private int mtuBytes = PooledDatagram.MAX_BYTES;
    private int dropCount;
    private int inFlight;
    private long inFlightBytes;

    Link(Timeline timeline, RandomGenerator random, Consumer<PooledDatagram> farEnd) {
        this.timeline = timeline;
        this.random = random;
        this.farEnd = farEnd;
    }

    /** Delays every datagram. */
    public Link delay(Duration delay) {
        delayNs = nanos("delay", delay);
        return this;
    }

    /** Adds a uniform random delay from zero to {@code most}. It keeps the order, as a real queue does. */
    public Link jitter(Duration most) {
        jitterNs = nanos("jitter", most);
        return this;
    }

    /** Loses a share of the datagrams, each independently. */
    public Link loss(double share) {
        lossShare = share("loss", share);
        return this;
    }

    /** Loses a share of the datagrams in runs of {@code meanLength} on average (the Gilbert-Elliott model). */
    public Link burstLoss(double share, double meanLength) {
        bursts.set(share, meanLength);
        return this;
    }

    /** Delivers a share of the datagrams twice. */
    public Link duplicate(double share) {
        duplicateShare = share("duplicate", share);
        return this;
    }

    /** Holds a share of the datagrams back by {@code extraDelay}, so that later ones overtake them. */
    public Link reorder(double share, Duration extraDelay) {
        reorderNs = nanos("extraDelay", extraDelay);
        reorderShare = share("reorder", share);
        return this;
    }

    /** Flips one bit in a share of the datagrams, as if the UDP checksum had missed it. */
    public Link corrupt(double share) {
        corruptShare = share("corrupt", share);
        return this;
    }

    /**
     * Limits the rate, counting IP and UDP headers; 0 lifts the limit. A datagram that finds more than
     * {@code queueBytes} ahead of it is dropped, so a queue of a datagram or two makes a policer.
     */
    public Link rate(long bitsPerSecond, long queueBytes) {
        Require.between("bitsPerSecond", bitsPerSecond, 0, Long.MAX_VALUE);
        Require.between("queueBytes", queueBytes, 0, Long.MAX_VALUE);
        bottleneck = new FixedRate(bitsPerSecond, queueBytes, timeline.nowNs() + queueDelayNs());
        return this;
    }

    /**
     * Limits the rate as a recording does, starting now and repeating, until the next call of this or of {@link #rate}.
     * A datagram that finds more than {@code queueBytes} ahead of it is dropped.
     */
    public Link replay(LinkTrace trace, long queueBytes) {
        Require.between("queueBytes", queueBytes, 0, Long.MAX_VALUE);
        bottleneck = new TraceReplay(trace, queueBytes, timeline.nowNs());
        return this;
    }

    /** Releases datagrams only at multiples of {@code period}, as Wi-Fi and mobile links do; zero ends that. */
    public Link batches(Duration period) {
        batchNs = nanos("period", period);
        return this;
    }

    /** Silently drops datagrams whose UDP payload is longer than {@code payloadBytes}. */
    public Link mtu(int payloadBytes) {
        Require.between("mtu", payloadBytes, 0, Integer.MAX_VALUE);
        mtuBytes = payloadBytes;
        return this;
    }

    /** Drops everything offered from now until {@code length} has passed. What is under way still arrives. */
    public Link outage(Duration length) {
        downUntilNs = timeline.nowNs() + nanos("outage", length);
        return this;
    }

    /** Drops everything until {@link #restore()}. */
    public Link cut() {
        downUntilNs = Long.MAX_VALUE;
        return this;
    }

    /** Ends a cut or an outage. */
    public Link restore() {
        downUntilNs = 0;
        return this;
    }

    /** Drops the next {@code count} datagrams. */
    public Link dropNext(int count) {
        Require.between("count", count, 0, Integer.MAX_VALUE);
        dropCount = count;
        return this;
    }

    /** Drops the datagrams that match. The rule sees every datagram offered, and replaces the rule before. */
    public Link dropIf(Predicate<SimDatagram> rule) {
        dropRule = rule;
        return this;
    }

    /** Shows every datagram offered, before any fault, to one more observer. */
    public Link tap(Consumer<SimDatagram> observer) {
        taps.add(observer);
        return this;
    }

    /** Ends every fault that drops, copies, damages or reorders. Delay, jitter, rate, trace, batches and taps stay. */
    public Link heal() {
        return restore()
                .loss(0)
                .burstLoss(0, 1)
                .duplicate(0)
                .corrupt(0)
                .reorder(0, Duration.ZERO)
                .mtu(PooledDatagram.MAX_BYTES)
                .dropNext(0)
                .dropIf(datagram -> false);
    }

    /** Returns the live count of what entered the link. */
    public Traffic offered() {
        return offered;
    }

    /** Returns the live count of what reached the far end, duplicates included. */
    public Traffic delivered() {
        return delivered;
    }

    /** Returns the live count of what was dropped, for any reason. */
    public Traffic dropped() {
        return dropped;
    }

    /** Returns the fixed delay. */
    public long delayNs() {
        return delayNs;
    }

    /** Returns how long a datagram offered now would wait for those queued ahead of it. */
    public long queueDelayNs() {
        return bottleneck.waitNs(timeline.nowNs());
    }

    int inFlight() {
        return inFlight;
    }

    long inFlightBytes() {
        return inFlightBytes;
    }

    void offer(PooledDatagram packet) {
        packet.timeNs = timeline.nowNs();
        offered.count(packet);
        for (int i = 0; i < taps.size(); i++) {
            taps.get(i).accept(packet);
        }
        if (loses(packet)) {
            drop(packet);
            return;
        }
        if (chance(duplicateShare)) {
            carry(packet.duplicate());
        }
        carry(packet);
    }

    void refuse(PooledDatagram packet) {
        offered.count(packet);
        drop(packet);
    }

    void deliver(PooledDatagram packet) {
        inFlight--;
        inFlightBytes -= packet.length();
        packet.timeNs = timeline.nowNs();
        delivered.count(packet);
        farEnd.accept(packet);
    }

    private boolean loses(PooledDatagram packet) {
        boolean matches = dropRule.test(packet);
        if (dropCount > 0) {
            dropCount--;
            return true;
        }
        return matches
                || timeline.nowNs() < downUntilNs
                || packet.length() > mtuBytes
                || bursts.loses(random)
                || chance(lossShare);
    }

    private void carry(PooledDatagram packet) {
        long sentNs = bottleneck.admit(timeline.nowNs(), packet.ipBytes());
        if (sentNs == Bottleneck.FULL) {
            drop(packet);
            return;
        }
        if (packet.length() > 0 && chance(corruptShare)) {
            int index = random.nextInt(packet.length());
            packet.payload.putByte(index, (byte) (packet.payload.getByte(index) ^ (1 << random.nextInt(Byte.SIZE))));
        }
        inFlight++;
        inFlightBytes += packet.length();
        packet.link = this;
        timeline.schedule(packet, arrivalNs(sentNs));
    }

    private long arrivalNs(long sentNs) {
        lastInOrderNs = Math.max(lastInOrderNs, sentNs + delayNs + (jitterNs == 0 ? 0 : random.nextLong(jitterNs + 1)));
        long arrivalNs = lastInOrderNs + (chance(reorderShare) ? reorderNs : 0);
        return batchNs == 0 ? arrivalNs : arrivalNs + Math.floorMod(-arrivalNs, batchNs);
    }

    private void drop(PooledDatagram packet) {
        dropped.count(packet);
        packet.release();
    }

    private boolean chance(double share) {
        return share > 0 && random.nextDouble() < share;
    }

    private static double share(String name, double share) {
        return Require.between(name, share, 0.0, 1.0);
    }
}
