package io.tickwire.gateway;

import java.util.LinkedHashMap;
import java.util.Map;

/** A map that forgets its least recently used entry when full, so that forged addresses cannot lock others out. */
final class RecentMap<K, V> extends LinkedHashMap<K, V> {
    private static final long serialVersionUID = 1;

    private final int capacity;

    RecentMap(int capacity) {
        super(16, 0.75f, true);
        this.capacity = capacity;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > capacity;
    }
}
