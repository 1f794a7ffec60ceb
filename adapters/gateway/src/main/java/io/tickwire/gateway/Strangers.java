package io.tickwire.gateway;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.support.Settings;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The UDP addresses that have spoken to a relay and have no session. They may be forged, so they hold no place, and get
 * a small share of the rates apart from the players'.
 */
final class Strangers {
    private static final int RATE_DIVISOR = 16;
    private static final int REMEMBERED = 1 << 16;
    private static final int BUCKET_BITS = 12;

    private record Key(Backend relay, InetSocketAddress address) {}

    private final Map<Key, Long> spokeNs = new RecentMap<>(REMEMBERED);
    private final long memoryNs;
    private final Quotas.Rate total;

    /** Addresses share these by a secret hash, so that any number of them takes no memory. */
    private final Quotas.Rate[] byAddress;

    private final long multiplier = new SecureRandom().nextLong() | 1;

    Strangers(Settings settings) {
        memoryNs = settings.nanos(GatewayLimits.IDLE_TIMEOUT);
        total = shareOf(settings.get(GatewayLimits.BYTES_PER_SECOND));
        long perAddress = settings.get(GatewayLimits.BYTES_PER_SECOND_PER_ADDRESS);
        byAddress = Stream.generate(() -> shareOf(perAddress))
                .limit(1 << BUCKET_BITS)
                .toArray(Quotas.Rate[]::new);
    }

    private static Quotas.Rate shareOf(long bytesPerSecond) {
        long handshakeBytes = 2 * (PlayerSession.MAX_DATAGRAM_BYTES + Quotas.DATAGRAM_COST_BYTES);
        return new Quotas.Rate((double) Math.max(bytesPerSecond / RATE_DIVISOR, handshakeBytes));
    }

    /** Charges a datagram, and tells whether it is within the rates. */
    boolean charge(Address from, int bytes, long nowNs) {
        long hash = (from.isIpv4() ? from.low() : from.high()) * multiplier;
        Quotas.Rate own = byAddress[(int) (hash >>> (Long.SIZE - BUCKET_BITS))];
        return Quotas.Rate.takeFromBoth(own, total, bytes + Quotas.DATAGRAM_COST_BYTES, nowNs);
    }

    void remember(Backend relay, InetSocketAddress address, long nowNs) {
        spokeNs.put(new Key(relay, address), nowNs);
    }

    boolean spokeLately(Backend relay, InetSocketAddress address, long nowNs) {
        Long lastNs = spokeNs.get(new Key(relay, address));
        return lastNs != null && nowNs - lastNs <= memoryNs;
    }

    void forget(Backend relay) {
        spokeNs.keySet().removeIf(key -> key.relay.equals(relay));
    }
}
