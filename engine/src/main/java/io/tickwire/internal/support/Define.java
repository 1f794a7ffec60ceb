package io.tickwire.internal.support;

import static java.util.Objects.requireNonNull;

import io.tickwire.Setting;
import java.util.function.Consumer;

/** Makes settings. */
public final class Define {
    private record Checked<T>(String name, T defaultValue, Consumer<T> rule) implements Setting<T> {
        @Override
        public T check(T value) {
            rule.accept(requireNonNull(value, name));
            return value;
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private Define() {}

    public static <T> Setting<T> any(String name, T defaultValue) {
        return new Checked<>(name, defaultValue, value -> {});
    }

    public static <T extends Comparable<T>> Setting<T> range(String name, T defaultValue, T min, T max) {
        return new Checked<>(name, defaultValue, value -> Require.between(name, value, min, max));
    }

    /** Makes a setting whose default, 0, leaves the choice to the engine. */
    public static Setting<Integer> zeroOrRange(String name, int min, int max) {
        return new Checked<>(name, 0, value -> Require.between(name, value == 0 ? min : value, min, max));
    }

    public static Setting<Integer> powerOfTwo(String name, int defaultValue, int min) {
        return new Checked<>(name, defaultValue, value -> {
            if (value < min || Integer.bitCount(value) != 1) {
                throw new IllegalArgumentException(name + "=" + value + " must be a power of two, at least " + min);
            }
        });
    }
}
