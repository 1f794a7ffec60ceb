package io.tickwire.tools.serve;

import io.tickwire.Channel;
import io.tickwire.Protocol;
import io.tickwire.tools.cli.Units;
import java.util.List;
import java.util.stream.Stream;

/**
 * What {@code serve} speaks. A message on an echo channel comes back as it is. A message on a sized channel comes back
 * repeated or cut to the size that it asks for, so that a small request can stand for a snapshot or a download.
 *
 * <pre>
 * 0                             3   byte offset, big-endian
 * | size of the answer (u24)    | anything |
 * </pre>
 */
public final class Echo {
    /** The reliable ordered channel without repeats. */
    public static final Channel NO_REPEATS = Channel.reliable("no-repeats").withoutRepeats();

    /** The reliable ordered, sized channel at the lowest priority. */
    public static final Channel BULK = Channel.reliable("bulk").withPriority(0).withoutRepeats();

    /** The largest answer that a message may ask for. */
    public static final int MAX_ANSWER_BYTES = 1 << 20;

    static final int ANSWER_SIZE_BYTES = 3;

    private static final List<Channel> ECHOED = channels("");
    private static final List<Channel> SIZED = channels("sized-");

    public static final Protocol PROTOCOL = Protocol.of(
            "tickwire-echo/1",
            Stream.of(ECHOED, SIZED, List.of(NO_REPEATS, BULK))
                    .flatMap(List::stream)
                    .toArray(Channel[]::new));

    private Echo() {}

    private static List<Channel> channels(String prefix) {
        return Stream.of(Channel.Mode.values())
                .map(mode -> Channel.of(prefix + Units.word(mode), mode))
                .toList();
    }

    /** Returns the echo channel of a mode. */
    public static Channel channel(Channel.Mode mode) {
        return find(ECHOED, mode);
    }

    /** Returns the sized channel of a mode. */
    public static Channel sizedChannel(Channel.Mode mode) {
        return find(SIZED, mode);
    }

    private static Channel find(List<Channel> channels, Channel.Mode mode) {
        return channels.stream().filter(c -> c.mode() == mode).findFirst().orElseThrow();
    }

    static boolean isSized(Channel channel) {
        return channel == BULK || SIZED.contains(channel);
    }
}
