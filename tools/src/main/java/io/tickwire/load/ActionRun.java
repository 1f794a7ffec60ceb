package io.tickwire.load;

import io.tickwire.load.measure.Arrivals;
import io.tickwire.load.measure.Latencies;
import io.tickwire.load.measure.Schedule;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One action on one thread: when its messages are due, and what became of them. */
final class ActionRun {
    final Action action;
    final Schedule schedule;
    final Tally tally = new Tally();
    final Latencies warmUp = new Latencies();
    final Latencies measured = new Latencies();

    private final Latencies[] byStretch = {warmUp, measured};
    private final Schedule.Outlet bots;
    private final Arrivals[] arrivals;

    ActionRun(Action action, int clients, Schedule.Outlet bots) {
        this.action = action;
        this.bots = bots;
        schedule = new Schedule(clients, action.perSecond(), this::send);
        arrivals = new Arrivals[clients];
        Arrays.setAll(arrivals, client -> new Arrivals(action.answers().areReliable()));
    }

    private boolean send(int client, long sequence) {
        if (!bots.send(client, sequence)) {
            return false;
        }
        tally.sent += schedule.measured(client, sequence);
        tally.outstanding++;
        return true;
    }

    /** Takes an answer. {@code behind} is set if it came from a server that the client has left. */
    void onAnswer(int client, long sequence, @Nullable HandOff behind, long nowNs) {
        if (sequence < 0 || sequence >= schedule.sent(client)) {
            tally.corrupted++;
            return;
        }
        Arrivals.Verdict verdict = arrivals[client].add(sequence);
        if (verdict == Arrivals.Verdict.DUPLICATE) {
            tally.duplicated++;
        } else if (verdict != Arrivals.Verdict.FORGOTTEN) {
            int count = schedule.measured(client, sequence);
            boolean inOrder = behind == null ? verdict == Arrivals.Verdict.IN_ORDER : behind.isNewest(action, sequence);
            tally.outOfOrder += inOrder ? 0 : 1;
            tally.outstanding--;
            tally.received += count;
            byStretch[count].record(nowNs - schedule.dueNs(client, sequence));
        }
    }

    long newestAnswered(int client) {
        return arrivals[client].highest();
    }

    boolean isAnswered() {
        return schedule.unsent() == 0 && (tally.outstanding == 0 || action.answers() == Action.Answers.NONE);
    }
}
