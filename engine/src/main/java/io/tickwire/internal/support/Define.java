package io.tickwire.internal.support;

import static java.util.Objects.requireNonNull;

import io.tickwire.Setting;
import java.util.List;
import java.util.function.Consumer;

/**
 * Makes settings. A setting's Javadoc is its help, from which {@code ManualTablesTest} writes its row in the manual. A
 * default that depends on the machine is given there in a last sentence, which starts "The default is".
 */
public final class Define {
    /** A setting. For the manual, {@code bounds} has its least and greatest value, as far as it has them. */
    public record Checked<T>(String name, T defaultValue, List<T> bounds, Consumer<T> rule) implements Setting<T> {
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
        return new Checked<>(name, defaultValue, List.of(), value -> {});
    }

    public static <T extends Comparable<T>> Setting<T> range(String name, T defaultValue, T min, T max) {
        return new Checked<>(name, defaultValue, List.of(min, max), value -> Require.between(name, value, min, max));
    }

    /** Makes a setting whose default, 0, leaves the choice to the engine. */
    public static Setting<Integer> zeroOrRange(String name, int min, int max) {
        return new Checked<>(
                name, 0, List.of(min, max), value -> Require.between(name, value == 0 ? min : value, min, max));
    }
}
