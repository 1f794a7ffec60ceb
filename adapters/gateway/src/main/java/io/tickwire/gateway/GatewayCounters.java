package io.tickwire.gateway;

import io.tickwire.EndpointMeter;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Stream;

/** The gateway's totals. Each has one writing thread, and any thread may read. */
@SuppressWarnings("EnumOrdinal") // The ordinal is only an index here.
final class GatewayCounters {
    private final AtomicLongArray totals = new AtomicLongArray(GatewayCount.values().length);

    void increment(GatewayCount count) {
        add(count, 1);
    }

    void add(GatewayCount count, long amount) {
        totals.lazySet(count.ordinal(), totals.get(count.ordinal()) + amount);
    }

    Map<String, Long> snapshot() {
        Map<String, Long> snapshot = new LinkedHashMap<>();
        for (GatewayCount count : GatewayCount.values()) {
            snapshot.put(count.key(), totals.get(count.ordinal()));
        }
        return Collections.unmodifiableMap(snapshot);
    }

    List<EndpointMeter> meters() {
        return Stream.of(GatewayCount.values())
                .<EndpointMeter>map(count -> new EndpointMeter.Counter(
                        "gateway_" + count.family.name().toLowerCase(Locale.ROOT),
                        count.family.help,
                        Map.of(count.family.labelName, count.label()),
                        () -> totals.get(count.ordinal())))
                .toList();
    }
}
