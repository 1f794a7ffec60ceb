package io.tickwire.internal.support;

import static java.time.Duration.ofMillis;

import java.time.Duration;
import java.util.Locale;

/** Argument checks whose messages give the name, the value and the limit. */
public final class Require {
    private static final Duration MIN_TIME_TO_LIVE = ofMillis(1);
    private static final Duration MAX_TIME_TO_LIVE = Duration.ofDays(1);

    private Require() {}

    public static void between(String name, long value, long min, long max) {
        if (value < min || value > max) {
            throw outOfRange(name, value, min, max);
        }
    }

    public static <T extends Comparable<T>> T between(String name, T value, T min, T max) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw outOfRange(name, value, min, max);
        }
        return value;
    }

    public static long timeToLiveNs(Duration timeToLive) {
        return between("timeToLive", timeToLive, MIN_TIME_TO_LIVE, MAX_TIME_TO_LIVE)
                .toNanos();
    }

    private static IllegalArgumentException outOfRange(String name, Object value, Object min, Object max) {
        return new IllegalArgumentException(
                name + "=" + show(value) + " must be from " + show(min) + " to " + show(max));
    }

    /** Shows a duration as "1.5s" rather than "PT1.5S". */
    public static String show(Object value) {
        return value instanceof Duration ? value.toString().substring(2).toLowerCase(Locale.ROOT) : value.toString();
    }
}
