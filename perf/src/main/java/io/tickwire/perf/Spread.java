package io.tickwire.perf;

import java.util.List;
import java.util.Locale;

/** The median and range of one figure over the repeats of a trial. */
record Spread(double median, double min, double max, List<Double> values) {
    static Spread of(List<Double> values) {
        double[] sorted =
                values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        int last = sorted.length - 1;
        return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last], values);
    }

    /** Writes a number with about three significant digits. */
    static String show(double value) {
        double size = Math.abs(value);
        return String.format(Locale.ROOT, size >= 100 ? "%,.0f" : size >= 10 ? "%.1f" : "%.2f", value);
    }

    String withRange() {
        return values.size() == 1 ? show(median) : show(median) + " (" + show(min) + " to " + show(max) + ")";
    }
}
