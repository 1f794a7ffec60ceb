package io.tickwire.internal.support;

import io.tickwire.EndpointMeter;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Counts samples in fixed buckets. Only the agent records, so that takes no atomic update; any thread may read. */
public final class Distribution {
    private final double[] upperBounds;
    private final AtomicLongArray counts;
    /** The bits of a double, since a sum over every connection's every second could overflow a long. */
    private final AtomicLong sum = new AtomicLong();

    Distribution(double... finiteUpperBounds) {
        upperBounds = DoubleStream.concat(DoubleStream.of(finiteUpperBounds), DoubleStream.of(Double.POSITIVE_INFINITY))
                .toArray();
        counts = new AtomicLongArray(upperBounds.length);
    }

    /** Records a value as {@code times} samples. */
    public void record(double value, long times) {
        int bucket = 0;
        while (value > upperBounds[bucket]) {
            bucket++;
        }
        counts.setOpaque(bucket, counts.getPlain(bucket) + times);
        sum.setOpaque(Double.doubleToRawLongBits(Double.longBitsToDouble(sum.getPlain()) + value * (double) times));
    }

    public void recordNsAsSeconds(long valueNs, long times) {
        record((double) valueNs / Time.SECOND_NS, times);
    }

    EndpointMeter meter(String name, String help, String unit) {
        return new EndpointMeter.Histogram(
                name, help, unit, DoubleStream.of(upperBounds).boxed().toList(), this::snapshot);
    }

    private EndpointMeter.Buckets snapshot() {
        return new EndpointMeter.Buckets(
                IntStream.range(0, counts.length()).mapToObj(counts::get).toList(), Double.longBitsToDouble(sum.get()));
    }
}
