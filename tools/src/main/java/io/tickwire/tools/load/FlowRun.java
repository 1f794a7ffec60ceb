package io.tickwire.tools.load;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Message;
import io.tickwire.SendResult;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Sends one flow for all clients and checks its answers. The schedule is a row of evenly spaced turns that go round the
 * clients, so their sends spread over the tick. Neither a slow answer nor a refused send moves it: a message is timed
 * from its turn, and a stall is charged to every message that it delays.
 */
final class FlowRun {
    private static final int TURNS_PER_STEP = 64;
    private static final long NEVER = Long.MAX_VALUE;

    final Flow flow;
    final Tally tally = new Tally();
    final Latencies warmUp = new Latencies();
    final Latencies measured = new Latencies();

    private final Channel channel;
    private final Payload payload;
    private final @Nullable Sender[] senders;
    private final double turnNs;
    private long startNs;
    private long nextTurn;
    private long firstMeasuredTurn = NEVER;
    private long endTurn;

    /** One client's part. Invariant: {@code sent <= due}. */
    private static final class Sender {
        final int client;
        final Connection connection;
        final Arrivals arrivals;
        final long firstTurn;
        long due;
        long sent;

        Sender(int client, Connection connection, long firstTurn, boolean reliable) {
            this.firstTurn = firstTurn;
            this.client = client;
            this.connection = connection;
            arrivals = new Arrivals(reliable);
        }
    }

    FlowRun(int index, Flow flow, Channel channel, int clients) {
        this.flow = flow;
        this.channel = channel;
        payload = new Payload(index, flow);
        senders = new Sender[clients];
        turnNs = 1e9 / (flow.perSecond() * clients);
    }

    void start(long nowNs) {
        startNs = nowNs;
        endTurn = NEVER;
    }

    /** Sets the measured stretch, which ends the schedule. */
    void measure(long fromNs, Duration duration) {
        firstMeasuredTurn = Math.max(nextTurn, (long) Math.ceil((fromNs - startNs) / turnNs));
        endTurn = firstMeasuredTurn + Math.max(1, Math.round(duration.toNanos() / turnNs));
    }

    /** Sends nothing more. */
    void stop() {
        endTurn = nextTurn;
        tally.unsent = 0;
        for (Sender sender : senders) {
            if (sender != null) {
                sender.due = sender.sent;
            }
        }
    }

    void join(int client, Connection connection) {
        long firstTurn = nextTurn + Math.floorMod(client - nextTurn, senders.length);
        senders[client] = new Sender(client, connection, firstTurn, flow.isReliable());
    }

    /** Sends what is due, within a budget, and returns how long until more is. */
    long sendDue(long nowNs) {
        skipRoundsMissed(nowNs);
        for (int budget = TURNS_PER_STEP; nextTurn < endTurn; nextTurn++, budget--) {
            long waitNs = dueNs(nextTurn) - nowNs;
            if (waitNs > 0 || budget == 0) {
                return Math.max(0, waitNs);
            }
            Sender sender = senders[(int) (nextTurn % senders.length)];
            if (sender != null && sender.connection.isOpen()) {
                long due = (nextTurn - sender.firstTurn) / senders.length + 1;
                tally.unsent += due - sender.due;
                sender.due = due;
                send(sender);
            }
        }
        return NEVER;
    }

    /**
     * A turn sends all that its client owes, so of the rounds that are overdue only the last whole one is taken. The
     * backlog then shares datagrams, as a real client's would, and costs less to clear than it did to fall behind.
     */
    private void skipRoundsMissed(long nowNs) {
        long overdueTurns = Math.min(endTurn, (long) ((nowNs - startNs) / turnNs)) - nextTurn;
        nextTurn += Math.max(0, overdueTurns / senders.length - 1) * senders.length;
    }

    void onWritable(int client) {
        Sender sender = senders[client];
        if (sender != null) {
            send(sender);
        }
    }

    private void send(Sender sender) {
        while (sender.sent < sender.due
                && sender.connection.send(channel, payload.make(sender.client, sender.sent), 0, flow.upBytes())
                        == SendResult.QUEUED) {
            if (turnOf(sender, sender.sent++) >= firstMeasuredTurn) {
                tally.sent++;
            }
            tally.unsent--;
            tally.outstanding++;
        }
    }

    void onAnswer(int client, Message answer, long nowNs) {
        Sender sender = requireNonNull(senders[client]);
        long newest = sender.sent - 1;
        long sequence = newest - Integer.toUnsignedLong((int) newest - Payload.sequenceOf(answer));
        if (sequence < 0 || answer.channel() != channel || !payload.matches(client, sequence, answer)) {
            tally.corrupted++;
            return;
        }
        Arrivals.Verdict verdict = sender.arrivals.add(sequence);
        if (verdict == Arrivals.Verdict.DUPLICATE) {
            tally.duplicated++;
        } else if (verdict != Arrivals.Verdict.FORGOTTEN) {
            tally.outOfOrder += verdict == Arrivals.Verdict.OUT_OF_ORDER ? 1 : 0;
            tally.outstanding--;
            long turn = turnOf(sender, sequence);
            tally.received += turn >= firstMeasuredTurn ? 1 : 0;
            (turn >= firstMeasuredTurn ? measured : warmUp).record(nowNs - dueNs(turn));
        }
    }

    boolean isScheduleOver() {
        return nextTurn >= endTurn;
    }

    boolean isAnswered() {
        return tally.outstanding == 0 && tally.unsent == 0;
    }

    private long turnOf(Sender sender, long sequence) {
        return sender.firstTurn + sequence * senders.length;
    }

    private long dueNs(long turn) {
        return startNs + (long) (turn * turnNs);
    }
}
