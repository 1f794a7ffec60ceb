import io.tickwire.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** A game around one of the two clients, which a scene cannot tell apart. */
abstract class Player {
    /** How a connection ended. The cause and the retry are names of {@code CloseReason}'s. */
    record Ending(String cause, String text, boolean unconfirmed, int code, String retry) {}

    record Clock(long timeNs, long errorNs) {}

    enum Answer {
        FOLLOW,
        DECLINE,
        NONE
    }

    static final String DECLINE_REASON = "in a fight";
    static final byte[] JOIN_PAYLOAD = {4, 2};

    final List<Integer> receivedLengths = new ArrayList<>();
    BiConsumer<Channel, Integer> onMessage = (channel, length) -> {};
    Runnable afterPoll = () -> {};
    boolean polls = true;
    boolean opened;
    Answer answer = Answer.FOLLOW;
    int redirects;
    int switches;
    /** The connections that redirects began and that never opened. */
    final List<Ending> failedJoins = new ArrayList<>();
    /** The connections before each switch. */
    final List<Ending> left = new ArrayList<>();

    Ending ending;

    /** Receives, polls unless the game hangs, runs {@link #afterPoll}, and sends. */
    abstract void frame();

    abstract boolean send(Channel channel, int length);

    /** Sends the length as the message's tag too. */
    abstract boolean sendTagged(Channel channel, int length);

    abstract long deliveredTag(Channel channel);

    /** Sends on the connection of the message that is being delivered. */
    abstract boolean reply(Channel channel, int length);

    abstract void close(String reason);

    /** Leaves as a program does that is about to exit. */
    abstract void quit();

    /** Returns what the client takes the server's clock to be, or null while it does not know. */
    abstract Clock serverClock();

    final void deliver(Channel channel, int length) {
        receivedLengths.add(length);
        onMessage.accept(channel, length);
    }
}
