package io.tickwire.internal.support;

import io.tickwire.Channel;
import io.tickwire.EndpointMeter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The messages and bytes of each channel, for one connection or a whole endpoint. The agent counts, and any thread
 * reads.
 */
@SuppressWarnings("EnumOrdinal") // The index never leaves this class.
public final class ChannelCounts {
    /** What is counted. */
    public enum Kind {
        MESSAGES_SENT("Messages sent on a channel, without resends."),
        BYTES_SENT("Bytes of the messages sent on a channel, without headers and resends."),
        MESSAGES_RECEIVED("Messages that arrived on a channel for the handler."),
        BYTES_RECEIVED("Bytes of the messages that arrived on a channel for the handler.");

        private final String help;

        Kind(String help) {
            this.help = help;
        }
    }

    private static final VarHandle COUNT = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int KINDS = Kind.values().length;

    private final long[] counts;

    public ChannelCounts(int channels) {
        counts = new long[channels * KINDS];
    }

    public void add(int channel, Kind kind, long amount) {
        int index = channel * KINDS + kind.ordinal();
        COUNT.setOpaque(counts, index, counts[index] + amount);
    }

    public long get(int channel, Kind kind) {
        return (long) COUNT.getOpaque(counts, channel * KINDS + kind.ordinal());
    }

    List<EndpointMeter> meters(List<Channel> channels) {
        List<EndpointMeter> meters = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            for (Channel channel : channels) {
                int index = channels.indexOf(channel);
                meters.add(new EndpointMeter.Counter(
                        "channel_" + kind.name().toLowerCase(Locale.ROOT),
                        kind.help,
                        Map.of("channel", channel.name()),
                        () -> get(index, kind)));
            }
        }
        return meters;
    }
}
