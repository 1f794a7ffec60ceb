package io.tickwire.internal.support;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** An endpoint's named counters. Each mechanism looks up its own at construction; any thread may count and read. */
public final class Counters {
    private final Map<String, AtomicLong> byName = new ConcurrentHashMap<>();

    /** Returns the counter with a snake_case name, which is public API once released. */
    public AtomicLong named(String name) {
        return byName.computeIfAbsent(name, unused -> new AtomicLong());
    }

    public Map<String, Long> snapshot() {
        Map<String, Long> snapshot = new TreeMap<>();
        byName.forEach((name, counter) -> snapshot.put(name, counter.get()));
        return Collections.unmodifiableMap(snapshot);
    }
}
