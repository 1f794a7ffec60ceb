package io.tickwire.internal.support;

import io.tickwire.CloseReason.Cause;
import io.tickwire.EndpointMeter;
import io.tickwire.Protocol;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The counters and distributions of an endpoint or a carrier. Any thread may count and read. */
@SuppressWarnings("EnumOrdinal") // The index never leaves the process.
public final class Counters {
    private static final double[] LOSS_BOUNDS = {.001, .005, .01, .02, .05, .1, .2, .3, .5};

    public final Distribution rtt = new Distribution(.001, .005, .01, .02, .035, .05, .075, .1, .15, .2, .3, .5, 1, 2);
    public final Distribution loss = new Distribution(LOSS_BOUNDS);
    public final Distribution inboundLoss = new Distribution(LOSS_BOUNDS);
    public final Distribution cycles =
            new Distribution(.00001, .000025, .00005, .0001, .00025, .0005, .001, .0025, .005, .01, .025, .1, 1);

    /** For the channels of the endpoint's own protocol. */
    public final ChannelCounts channels = new ChannelCounts(Protocol.MAX_CHANNELS);

    private final AtomicLong[] counts = zeros(Count.values().length);
    private final AtomicLong[] closes = zeros(Cause.values().length);

    private static AtomicLong[] zeros(int length) {
        return Stream.generate(AtomicLong::new).limit(length).toArray(AtomicLong[]::new);
    }

    public AtomicLong get(Count count) {
        return counts[count.ordinal()];
    }

    /** Adds one, and returns the new total. */
    public long increment(Count count) {
        return get(count).incrementAndGet();
    }

    public AtomicLong closes(Cause cause) {
        return closes[cause.ordinal()];
    }

    public Map<String, Long> snapshot(Predicate<Count> wanted) {
        Map<String, Long> snapshot = new TreeMap<>();
        Stream.of(Count.values())
                .filter(wanted)
                .forEach(count -> snapshot.put(count.key, get(count).get()));
        return Collections.unmodifiableMap(snapshot);
    }

    /** Describes an endpoint's meters for the exporters. Those of a service that is off read 0. */
    public List<EndpointMeter> meters(Protocol protocol, LongSupplier connections, LongSupplier memoryBytes) {
        List<EndpointMeter> meters = new ArrayList<>();
        meters.add(new EndpointMeter.Gauge(
                "connections", "Connections whose close the application has yet to see.", "", connections));
        meters.add(new EndpointMeter.Gauge(
                "memory_in_use", "Pooled off-heap memory that holds messages now.", "bytes", memoryBytes));
        Stream.of(Count.values()).filter(Count::isOnEndpoints).map(this::meter).forEach(meters::add);
        for (Cause cause : Cause.values()) {
            meters.add(new EndpointMeter.Counter(
                    "closes",
                    "Connections that ended, and attempts to connect that failed, by cause.",
                    Map.of("cause", cause.name().toLowerCase(Locale.ROOT)),
                    closes(cause)::get));
        }
        meters.addAll(channels.meters(protocol.channels()));
        String sampled = ", a sample for each second of a connection.";
        meters.add(rtt.meter("rtt", "Smoothed round-trip time" + sampled, "seconds"));
        meters.add(loss.meter("loss", "Share of recent datagrams lost on the way to the peer" + sampled, "ratio"));
        meters.add(inboundLoss.meter(
                "inbound_loss", "Share of recent datagrams lost on the way from the peer" + sampled, "ratio"));
        meters.add(cycles.meter("cycle_time", "Time of each agent cycle that had work, without handlers.", "seconds"));
        return List.copyOf(meters);
    }

    private EndpointMeter meter(Count count) {
        return count.isGauge()
                ? new EndpointMeter.Gauge(count.key, count.help, "", get(count)::get)
                : new EndpointMeter.Counter(count.key, count.help, Map.of(), get(count)::get);
    }
}
