package io.tickwire.internal.thread;

import static io.tickwire.internal.support.Time.MICROSECOND_NS;
import static io.tickwire.internal.support.Time.SECOND_NS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A thread that parks between jobs of 200 µs, on a model of the system's timer. */
class ShortParksTest {
    private static final long JOB_NS = 200 * MICROSECOND_NS;
    private static final long WINDOWS_TICK_NS = 15_625 * MICROSECOND_NS;

    private long nowNs;
    private long tickNs;
    private int parked;
    private final ShortParks parks = new ShortParks(() -> nowNs, durationNs -> {
        parked++;
        nowNs = Math.floorDiv(nowNs + durationNs + tickNs - 1, tickNs) * tickNs;
    });

    @Test
    void shouldNotLetACoarseTimerCapTheWork() {
        tickNs = WINDOWS_TICK_NS;
        assertThat(workFor(10 * SECOND_NS)).isGreaterThan(48_000);
    }

    @Test
    void shouldParkAfterEveryJobOnceTheTimerIsFine() {
        tickNs = WINDOWS_TICK_NS;
        workFor(SECOND_NS);
        tickNs = 50 * MICROSECOND_NS;
        workFor(SECOND_NS);
        parked = 0;
        int jobs = workFor(SECOND_NS);
        assertThat(parked).isEqualTo(jobs);
    }

    private int workFor(long durationNs) {
        int jobs = 0;
        for (long endNs = nowNs + durationNs; nowNs < endNs; jobs++) {
            nowNs += JOB_NS;
            if (parks.areShort(nowNs)) {
                parks.park(1);
            }
        }
        return jobs;
    }
}
