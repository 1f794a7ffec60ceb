package io.tickwire.internal.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DozesTest {
    private static final long US = 1000;
    private static final long MS = 1000 * US;
    private static final long LONGEST_DOZE_NS = 2 * MS;

    private final Dozes dozes = new Dozes();
    private long sendsPerWake;

    /** The wake-ups for each datagram, and the longest that a datagram had waited unread at a poll. */
    private record Outcome(double wakesPerDatagram, long worstStaleNs) {}

    /** Runs an agent for 5 s. It wakes for every datagram unless it dozes, and notices a poll when it next wakes. */
    private Outcome run(long datagramGapNs, LongUnaryOperator pollGapNs) {
        long polls = 0;
        long pollNs = 0;
        long read = 0;
        long wakes = 0;
        long worstStaleNs = 0;
        for (long nowNs = 0; nowNs < 5000 * MS; wakes++) {
            dozes.onReceived((int) (nowNs / datagramGapNs - read));
            read = nowNs / datagramGapNs;
            long dozeNs = Math.min(LONGEST_DOZE_NS, dozes.lengthNs(wakes * sendsPerWake, nowNs));
            long nextDatagramNs = (read + 1) * datagramGapNs;
            nowNs = dozeNs > 0 ? nowNs + dozeNs : nextDatagramNs;
            for (; pollNs < nowNs; pollNs += pollGapNs.applyAsLong(polls++)) {
                dozes.onPoll();
                worstStaleNs = Math.max(worstStaleNs, pollNs - nextDatagramNs);
            }
        }
        return new Outcome((double) wakes / read, worstStaleNs);
    }

    @ParameterizedTest
    @CsvSource({"20, 33, 0.06", "30, 33, 0.06", "30, 333, 0.35", "60, 17, 0.06", "128, 20, 0.1"})
    void shouldSaveWakeUpsAndLeaveNothingUnreadAtAPoll(int hz, long datagramGapUs, double mostWakes) {
        Outcome outcome = run(datagramGapUs * US, poll -> 1000 * MS / hz);
        assertThat(outcome.wakesPerDatagram()).isLessThan(mostWakes);
        assertThat(outcome.worstStaleNs()).isZero();
    }

    @Test
    void shouldTakeALoopThatPollsUntilEmptyForOneVisit() {
        Outcome outcome = run(33 * US, poll -> poll % 3 == 2 ? 33 * MS : 100 * US);
        assertThat(outcome.wakesPerDatagram()).isLessThan(0.06);
        assertThat(outcome.worstStaleNs()).isLessThan(100 * US);
    }

    @Test
    void shouldExpectTheShorterOfTwoGaps() {
        assertThat(run(33 * US, poll -> poll % 2 == 0 ? 10 * MS : 23 * MS).worstStaleNs())
                .isZero();
    }

    @Test
    void shouldNotDozeForAGameThatPollsOften() {
        assertThat(run(33 * US, poll -> MS).wakesPerDatagram()).isGreaterThan(0.99);
    }

    @Test
    void shouldNotDozeWhileAPollWaits() {
        dozes.addWaiting(1);
        assertThat(run(33 * US, poll -> 33 * MS).wakesPerDatagram()).isGreaterThan(0.99);
    }

    @Test
    void shouldNotDozeWhileItKeepsSending() {
        sendsPerWake = 1;
        assertThat(run(33 * US, poll -> 33 * MS).wakesPerDatagram()).isGreaterThan(0.99);
    }

    @Test
    void shouldNotWakeMoreOftenForOnePlayer() {
        assertThat(run(16 * MS, poll -> 33 * MS).wakesPerDatagram()).isLessThan(1.01);
    }
}
