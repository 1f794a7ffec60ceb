package io.tickwire.tools.load;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.jspecify.annotations.Nullable;

/** Hands round trips from the thread that times them to the one that samples them, without locks or garbage. */
final class Latencies {
    private static final long RESOLUTION_NS = 128;
    private static final long MAX_NS = TimeUnit.HOURS.toNanos(1);

    private final SingleWriterRecorder recorder = new SingleWriterRecorder(RESOLUTION_NS, MAX_NS, 3);
    private Histogram interval = recorder.getIntervalHistogram();

    void record(long latencyNs) {
        recorder.recordValue(Math.min(latencyNs, MAX_NS));
    }

    /** Returns what was recorded since the last call. It is valid until the next. */
    Histogram take(long fromMs, long toMs, @Nullable String tag) {
        interval = recorder.getIntervalHistogram(interval);
        interval.setStartTimeStamp(fromMs);
        interval.setEndTimeStamp(toMs);
        interval.setTag(tag);
        return interval;
    }
}
