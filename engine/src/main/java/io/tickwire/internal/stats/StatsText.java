package io.tickwire.internal.stats;

import io.tickwire.Channel;
import io.tickwire.ConnectionStats;
import java.util.List;
import java.util.Locale;

/** A connection's figures as one line for a log. */
final class StatsText {
    private static final double NS_PER_MS = 1e6;
    private static final double PERCENT = 100;
    private static final double BYTES_PER_KILOBIT = 125;

    private StatsText() {}

    static String of(ConnectionStats stats, List<Channel> channels) {
        long queueAgeNs = channels.stream().mapToLong(stats::queueAgeNs).max().orElse(0);
        long bandwidth = stats.bandwidthBytesPerSecond();
        return String.format(
                Locale.ROOT,
                "rtt %.1f ms, jitter %.1f ms, loss out %.1f%% in %.1f%%, silent %.0f ms, bandwidth %s,"
                        + " queued %d B for %.0f ms, replaced %d, expired %d, resent %d%s",
                stats.rttNs() / NS_PER_MS,
                stats.jitterNs() / NS_PER_MS,
                stats.lossRate() * PERCENT,
                stats.inboundLossRate() * PERCENT,
                stats.silenceNs() / NS_PER_MS,
                bandwidth == ConnectionStats.UNKNOWN
                        ? "unknown"
                        : Math.round(bandwidth / BYTES_PER_KILOBIT) + " kbit/s",
                stats.queuedBytes(),
                queueAgeNs / NS_PER_MS,
                stats.messagesReplaced(),
                stats.messagesExpired(),
                stats.blocksResent(),
                switch (stats.bottleneck()) {
                    case NONE -> "";
                    case UPLINK -> ", held back by the uplink";
                    case OWN_LINK -> ", held back by its own link";
                });
    }
}
