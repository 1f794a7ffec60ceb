package io.tickwire.internal.send;

import io.tickwire.Channel;
import io.tickwire.Protocol;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A protocol's channels by wire index, followed by the system channels where the wire has them. Immutable. */
public final class ChannelTable {
    private final Protocol protocol;
    private final Channel[] channels;
    private final int applicationCount;
    private final long bulkChannels;

    public ChannelTable(Protocol protocol, List<Channel> systemChannels) {
        this.protocol = protocol;
        this.channels = Stream.concat(protocol.channels().stream(), systemChannels.stream())
                .toArray(Channel[]::new);
        this.applicationCount = protocol.channels().size();
        bulkChannels = IntStream.range(0, channels.length)
                .mapToLong(i -> channels[i].priority() == 0 ? 1L << i : 0)
                .sum();
    }

    public Protocol protocol() {
        return protocol;
    }

    public int size() {
        return channels.length;
    }

    public Channel get(int index) {
        return channels[index];
    }

    public boolean isSystem(int index) {
        return index >= applicationCount;
    }

    /** Returns a bit for each channel of priority 0. */
    public long bulkChannels() {
        return bulkChannels;
    }

    /** Returns a bit for each of the application's channels above priority 0. */
    public long gameChannels() {
        return ~bulkChannels & ((1L << applicationCount) - 1);
    }

    public int indexOf(Channel channel) {
        for (int i = 0; i < channels.length; i++) {
            if (channels[i] == channel) {
                return i;
            }
        }
        throw new IllegalArgumentException(
                "channel " + channel + " is not one of the Channel objects in this connection's protocol " + protocol);
    }
}
