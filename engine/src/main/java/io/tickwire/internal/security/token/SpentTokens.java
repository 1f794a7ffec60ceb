package io.tickwire.internal.security.token;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;

/**
 * The tokens that were taken and have not yet run out. A full table or a clock that steps back could make a forgotten
 * token good again. So the latest expiry among the forgotten is kept as a horizon, and any token that expires by then
 * is refused.
 */
final class SpentTokens {
    /** A token's id, and its expiry by the issuer's clock. */
    record SpentToken(UUID id, long expiresMs) {}

    /**
     * Expired tokens are kept while they fill at most this fraction of the table. Forgetting those from a clock that
     * ran fast would put the horizon in the future, and fresh tokens would be refused once the clock was corrected.
     */
    private static final int KEPT_EXPIRED_DIVISOR = 64;

    private final int capacity;
    private final Set<UUID> ids = new HashSet<>();
    private final Queue<SpentToken> byExpiry = new PriorityQueue<>(Comparator.comparingLong(SpentToken::expiresMs));
    private long horizonMs;

    SpentTokens(int capacity, long horizonMs) {
        this.capacity = capacity;
        this.horizonMs = horizonMs;
    }

    boolean contains(UUID id) {
        return ids.contains(id);
    }

    long horizonMs() {
        return horizonMs;
    }

    Collection<SpentToken> entries() {
        return Collections.unmodifiableCollection(byExpiry);
    }

    /**
     * Remembers a token, and makes room by forgetting those that expire first. One is expired before {@code cutoffMs}.
     */
    void add(SpentToken entry, long cutoffMs) {
        if (ids.add(entry.id)) {
            byExpiry.add(entry);
        }
        while (ids.size() > capacity / KEPT_EXPIRED_DIVISOR
                && (ids.size() > capacity || byExpiry.element().expiresMs < cutoffMs)) {
            SpentToken oldest = byExpiry.remove();
            ids.remove(oldest.id);
            horizonMs = Math.max(horizonMs, oldest.expiresMs);
        }
    }
}
