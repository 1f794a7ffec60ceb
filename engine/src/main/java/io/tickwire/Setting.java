package io.tickwire;

/**
 * A named option for {@link Endpoint.Builder#set}. Only Tickwire defines settings.
 *
 * @param <T> the type of its value
 */
public interface Setting<T> {
    /** Returns the name that errors and the manual use. */
    String name();

    /** Returns the value that holds unless another is set. */
    T defaultValue();

    /** Returns {@code value}, or throws {@link IllegalArgumentException} with the name, the value and the limit. */
    T check(T value);
}
