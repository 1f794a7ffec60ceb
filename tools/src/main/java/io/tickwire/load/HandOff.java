package io.tickwire.load;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Redirect;
import io.tickwire.Ticket;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One redirect of a bot. It stands between the bot and the engine's request, to learn the bot's answer. */
final class HandOff implements Redirect {
    final Connection from;
    final long startNs;

    /**
     * The old server's newest answer to each action. The order of answers holds for each server, and not across two.
     */
    final Map<Action, Long> newestAnswers = new HashMap<>();

    /** The new connection, if the bot has followed. */
    @Nullable
    Connection to;

    /** Why the old connection ended, if it did so before the new one opened. */
    @Nullable
    CloseReason earlyEnd;

    /** The longest time so far without a message. */
    long gapNs;

    private final Redirect request;

    HandOff(Connection from, Redirect request, long startNs) {
        this.from = from;
        this.request = request;
        this.startNs = startNs;
    }

    @Override
    public Ticket ticket() {
        return request.ticket();
    }

    @Override
    public Connection follow(Ticket ticket, byte[] joinPayload) {
        to = request.follow(ticket, joinPayload);
        return to;
    }

    @Override
    public void decline(String reason) {
        request.decline(reason);
    }

    /** Notes an answer of the old server, and tells whether it is that server's newest. */
    boolean isNewest(Action action, long sequence) {
        return newestAnswers.merge(action, sequence, Math::max) == sequence;
    }
}
