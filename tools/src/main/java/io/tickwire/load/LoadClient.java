package io.tickwire.load;

import io.tickwire.Connection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A bot's connection, and where it reports the server's answers. Use it only on the bot's thread. */
public final class LoadClient {
    /** The client's place among those of its thread. */
    final int index;

    @Nullable
    LoadBot bot;

    long dialledNs;
    long openedNs;

    /** The redirect under way, until the new server's first message. */
    @Nullable
    HandOff handOff;

    /** Those whose old connection has yet to end. */
    final List<HandOff> closing = new ArrayList<>(0);

    /** What the connections that are no longer in use have done. */
    ClientTraffic earlierTraffic = ClientTraffic.NONE;

    /** When the last message came. */
    long heardNs;

    Connection connection;
    boolean playing;
    boolean givenUp;

    private final int number;
    private final Bots bots;

    LoadClient(Bots bots, int index, int number, Connection connection) {
        this.bots = bots;
        this.index = index;
        this.number = number;
        this.connection = connection;
    }

    /** Returns the client's number in the run, from 0. */
    public int number() {
        return number;
    }

    /** Returns the connection in use, which a redirect replaces. Its attachment is this object, and must stay so. */
    public Connection connection() {
        return connection;
    }

    /** Returns how many messages of an action this bot has sent. */
    public long sent(Action action) {
        return bots.runOf(action).schedule.sent(index);
    }

    /** Times a message from when it was due until now. A sequence number that was never sent counts as corrupted. */
    public void answered(Action action, long sequence) {
        bots.runOf(action).onAnswer(index, sequence, bots.answeringFromBehind, bots.noteAnswer());
    }

    /**
     * Times every message after the newest one answered, up to and including {@code sequence}. It suits a server that
     * keeps saying which input it applied last.
     */
    public void answeredThrough(Action action, long sequence) {
        ActionRun run = bots.runOf(action);
        if (sequence >= run.schedule.sent(index)) {
            run.tally.corrupted++;
            return;
        }
        for (long next = run.newestAnswered(index) + 1; next <= sequence; next++) {
            run.onAnswer(index, next, null, bots.noteAnswer());
        }
    }

    /** Counts a wrong answer to an action, which fails the run. */
    public void corrupted(Action action) {
        bots.runOf(action).tally.corrupted++;
    }

    /** Counts a wrong message that belongs to no action, which fails the run. */
    public void corrupted() {
        bots.strays++;
    }
}
