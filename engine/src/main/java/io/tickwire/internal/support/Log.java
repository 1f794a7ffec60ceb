package io.tickwire.internal.support;

import org.jspecify.annotations.Nullable;

/** Where the engine reports trouble. Any thread may call; reports are rate-limited and written off the agent. */
public interface Log {
    /** Reports a problem. On a hot path {@code message} is a constant, so that a suppressed report costs nothing. */
    void warn(String message, @Nullable Throwable cause);
}
