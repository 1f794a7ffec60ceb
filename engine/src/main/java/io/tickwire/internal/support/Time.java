package io.tickwire.internal.support;

/**
 * Engine time: nanoseconds since the endpoint started, plus {@link #START_NS}. The host's clock may wrap, but engine
 * time never does, so instants compare with {@code <} and {@code Math.min}.
 */
public final class Time {
    public static final long MICROSECOND_NS = 1_000;
    public static final long MILLISECOND_NS = 1_000_000;
    public static final long SECOND_NS = 1_000_000_000;

    /** Far enough above zero that an instant left at 0 means "long ago". */
    public static final long START_NS = 1L << 50;

    /** A deadline that never comes, with room to add a delay without overflow. */
    public static final long NEVER = 1L << 62;

    private Time() {}
}
