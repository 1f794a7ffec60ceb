package io.tickwire;

/**
 * A live view of one connection's figures. Any thread may read it, without allocation. Each figure is current on its
 * own, not in step with the others. After the connection ends it keeps its final values. Its {@code toString} is one
 * line for a log.
 */
public interface ConnectionStats {
    /** The value of {@link #bandwidthBytesPerSecond()} while there is no estimate. */
    long UNKNOWN = -1;

    /** A link that carries less than a game sends. */
    enum Bottleneck {
        NONE,
        /** The link that all of this endpoint's connections leave by. */
        UPLINK,
        /** A link on the way to this peer alone. */
        OWN_LINK
    }

    /** Returns the smoothed round-trip time, without the time that the peer held its acknowledgements. */
    long rttNs();

    /** Returns the mean deviation of the round-trip time. */
    long jitterNs();

    /** Returns the share of recent datagrams lost on the way to the peer, repaired or not, from 0 to 1. */
    double lossRate();

    /** Returns the same share on the way from the peer. */
    double inboundLossRate();

    /** Returns the time since the peer's last valid datagram, or 0 until the connection opens. */
    long silenceNs();

    /**
     * Returns the estimated capacity toward the peer in IP bytes, or {@link #UNKNOWN} while all datagrams are small.
     */
    long bandwidthBytesPerSecond();

    /** Returns what has held messages above priority 0 back in the last half second. */
    Bottleneck bottleneck();

    /** Returns the time of {@link Connection#peerClock()} minus ours, or 0 unless {@link #hasClockOffset()}. */
    long clockOffsetNs();

    /**
     * Tells whether the clock offset has been measured, which takes about a round trip after opening or after a sleep.
     */
    boolean hasClockOffset();

    /** Returns the bytes waiting for their first send on all channels, with a few of overhead per message. */
    long queuedBytes();

    /** Returns the bytes waiting for their first send on one channel. */
    long queuedBytes(Channel channel);

    /** Returns how long the oldest unsent message of a channel has waited, or 0. */
    long queueAgeNs(Channel channel);

    /**
     * Returns the number of messages sent on a channel, without resends and without those replaced or expired unsent.
     */
    long messagesSent(Channel channel);

    /** Returns the bytes of those messages, without headers. */
    long bytesSent(Channel channel);

    /** Returns the number of messages that have arrived on a channel for the handler. */
    long messagesReceived(Channel channel);

    /** Returns the bytes of those messages, without headers. */
    long bytesReceived(Channel channel);

    /** Returns the number of datagrams sent. */
    long datagramsSent();

    /** Returns the number of valid datagrams received. */
    long datagramsReceived();

    /** Returns the number of sent datagrams found to be lost. */
    long datagramsLost();

    /** Returns the UDP payload bytes sent. */
    long bytesSent();

    /** Returns the UDP payload bytes received. */
    long bytesReceived();

    /** Returns the number of blocks sent again because they were lost or overdue. */
    long blocksResent();

    /** Returns the number of blocks sent again ahead of any loss. */
    long blocksRepeated();

    /** Returns the parity frames sent ahead of any loss. */
    long paritySent();

    /** Returns how many of the peer's datagrams were lost, and had their data recovered from parity. */
    long datagramsRecovered();

    /** Returns the number of messages given up because their time to live ran out. */
    long messagesExpired();

    /** Returns the number of messages on latest channels that a newer one replaced before they could be sent. */
    long messagesReplaced();
}
