import io.tickwire.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** A game around one of the two clients, which a scene cannot tell apart. */
abstract class Player {
    /** How a connection ended. The cause is a name of {@code CloseReason.Cause}. */
    record Ending(String cause, String text, boolean unconfirmed, int code) {}

    final List<Integer> receivedLengths = new ArrayList<>();
    BiConsumer<Channel, Integer> onMessage = (channel, length) -> {};
    Runnable afterPoll = () -> {};
    boolean polls = true;
    boolean opened;
    Ending ending;

    /** Receives, polls unless the game hangs, runs {@link #afterPoll}, and sends. */
    abstract void frame();

    abstract boolean send(Channel channel, int length);

    abstract void close(String reason);

    /** Leaves as a program does that is about to exit. */
    abstract void quit();

    /** Returns what the client takes the server's clock to be. */
    abstract long serverTimeNs();

    final void deliver(Channel channel, int length) {
        receivedLengths.add(length);
        onMessage.accept(channel, length);
    }
}
