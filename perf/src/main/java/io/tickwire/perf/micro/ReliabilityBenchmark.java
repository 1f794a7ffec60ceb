package io.tickwire.perf.micro;

import io.tickwire.internal.reliability.CounterWindow;
import io.tickwire.internal.reliability.LossList;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The loss list at a steady 5% loss, and the window of seen datagrams. */
public class ReliabilityBenchmark {
    /** A list with one gap in every twenty sequences of a window. */
    @State(Scope.Thread)
    public static class Gaps {
        private static final int SPACING = 20;

        @Param({"1000", "10000"})
        public int window;

        private final LossList list = new LossList();
        private long next;

        @Setup
        public void fill() {
            for (; next < window; next += SPACING) {
                list.append(next, next, 0, 0);
            }
        }
    }

    /** A replay window of the size that a connection has. */
    @State(Scope.Thread)
    public static class Seen {
        private final CounterWindow window = new CounterWindow(8192, 0);
        private long counter;
    }

    @Benchmark
    public boolean loseOneAndRepairOldest(Gaps gaps) {
        gaps.list.append(gaps.next, gaps.next, 0, 0);
        gaps.next += Gaps.SPACING;
        return gaps.list.remove(gaps.list.first(0));
    }

    @Benchmark
    public int checkRecordAndReportCounter(Seen seen) {
        long counter = seen.counter++;
        if (seen.window.isNew(counter)) {
            seen.window.add(counter);
        }
        return seen.window.bitsDownFrom(counter);
    }
}
