package io.tickwire.gateway;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.support.TokenBucket;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Bounds what proven addresses hold and send, each and in total. */
final class Quotas {
    static final int DATAGRAM_COST_BYTES = 256;

    private final Map<Address, Share> shares = new HashMap<>();
    private final Settings settings;
    private final GatewayCounters counters;
    private final Share total;

    Quotas(Settings settings, GatewayCounters counters) {
        this.settings = settings;
        this.counters = counters;
        total = new Share(
                settings.get(GatewayLimits.MAX_SESSIONS),
                settings.get(GatewayLimits.SESSIONS_PER_SECOND),
                settings.get(GatewayLimits.BYTES_PER_SECOND),
                settings.get(GatewayLimits.QUEUE_BYTES));
    }

    /** Counts a new session and returns its address's share, or counts why not. */
    @Nullable
    Share admit(InetSocketAddress remote, long nowNs) {
        Address key = Address.of(remote);
        key.set(key.high(), key.isIpv4() ? key.low() : 0, 0, 0);
        Share share = shares.get(key);
        if (share == null) {
            share = new Share(
                    settings.get(GatewayLimits.MAX_SESSIONS_PER_ADDRESS),
                    settings.get(GatewayLimits.SESSIONS_PER_SECOND_PER_ADDRESS),
                    settings.get(GatewayLimits.BYTES_PER_SECOND_PER_ADDRESS),
                    settings.get(GatewayLimits.QUEUE_BYTES_PER_ADDRESS));
        }
        if (share.sessions == share.maxSessions) {
            counters.increment(GatewayCount.REFUSED_ADDRESS_FULL);
        } else if (total.sessions == total.maxSessions) {
            counters.increment(GatewayCount.REFUSED_FULL);
        } else if (!Rate.takeFromBoth(share.openings, total.openings, 1, nowNs)) {
            counters.increment(GatewayCount.REFUSED_RATE);
        } else {
            shares.put(key, share);
            share.sessions++;
            total.sessions++;
            return share;
        }
        return null;
    }

    void release(Share share, long nowNs) {
        share.sessions--;
        total.sessions--;
        share.releasedNs = nowNs;
    }

    /** Charges a datagram from a player, and tells whether it is within the rates. */
    boolean charge(Share share, int bytes, long nowNs) {
        return Rate.takeFromBoth(share.bytes, total.bytes, bytes + DATAGRAM_COST_BYTES, nowNs);
    }

    void addQueued(Share share, long bytes) {
        share.queuedBytes += bytes;
        total.queuedBytes += bytes;
    }

    boolean isTotalQueueFull() {
        return total.isQueueFull();
    }

    /** An address is remembered until its rates have refilled, or leaving would reset them. */
    void forgetUnused(long nowNs) {
        shares.values().removeIf(share -> share.sessions == 0 && nowNs - share.releasedNs > Time.SECOND_NS);
    }

    /** What one address, or everybody, uses and may use. */
    static final class Share {
        private final int maxSessions;
        private final Rate openings;
        private final Rate bytes;
        private final long maxQueuedBytes;
        private int sessions;
        private long queuedBytes;
        private long releasedNs;

        private Share(int maxSessions, int sessionsPerSecond, long bytesPerSecond, long maxQueuedBytes) {
            this.maxSessions = maxSessions;
            this.maxQueuedBytes = maxQueuedBytes;
            openings = new Rate(sessionsPerSecond);
            bytes = new Rate(bytesPerSecond);
        }

        boolean isQueueFull() {
            return queuedBytes > maxQueuedBytes;
        }
    }

    /** So much a second, of which a second's worth may come at once. */
    static final class Rate {
        private final TokenBucket bucket = new TokenBucket();
        private final double perSecond;

        Rate(double perSecond) {
            this.perSecond = perSecond;
            bucket.take(-perSecond);
        }

        /** Takes an amount from both or from neither, and tells which. */
        static boolean takeFromBoth(Rate own, Rate shared, int amount, long nowNs) {
            if (!own.has(amount, nowNs) || !shared.has(amount, nowNs)) {
                return false;
            }
            own.bucket.take(amount);
            shared.bucket.take(amount);
            return true;
        }

        private boolean has(int amount, long nowNs) {
            bucket.refill(nowNs, perSecond, perSecond);
            return bucket.tokens() >= amount;
        }
    }
}
