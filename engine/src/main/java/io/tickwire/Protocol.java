package io.tickwire;

import io.tickwire.internal.support.Require;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** An application's name and channels. The handshake refuses a peer whose name, channel names or modes differ. */
public final class Protocol {
    /** The most channels that a protocol may have. */
    public static final int MAX_CHANNELS = 60;

    private static final int MAX_NAME_LENGTH = 64;

    private final String name;
    private final List<Channel> channels;

    private Protocol(String name, List<Channel> channels) {
        this.name = name;
        this.channels = channels;
    }

    /** Returns a protocol. Put a version in the name, as in {@code "game/1"}, and change it with the messages. */
    public static Protocol of(String name, Channel... channels) {
        Require.between("protocol name length", name.length(), 1, MAX_NAME_LENGTH);
        Require.between("channel count", channels.length, 0, MAX_CHANNELS);
        Set<String> names = new HashSet<>();
        for (Channel channel : channels) {
            if (!names.add(channel.name())) {
                throw new IllegalArgumentException("protocol " + name + " has two channels named " + channel);
            }
        }
        return new Protocol(name, List.of(channels));
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns the channels in wire order. */
    public List<Channel> channels() {
        return channels;
    }

    @Override
    public String toString() {
        return name + channels;
    }
}
