package io.tickwire.internal.system;

import static io.tickwire.internal.support.Time.SECOND_NS;

import io.tickwire.internal.support.Log;
import java.lang.System.Logger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Writes each kind of warning once in ten seconds, and at most ten different ones, on another thread. */
public final class ThrottledLog implements Log {
    private static final long WINDOW_NS = 10 * SECOND_NS;
    private static final int MESSAGES_PER_WINDOW = 10;
    private static final int MAX_UNWRITTEN = 100;

    /** A chain of causes can be a loop. */
    private static final int MAX_KIND_PARTS = 8;

    private final Logger logger;
    private final Executor writer;
    private final LongSupplier clock;
    private final Set<List<Object>> inWindow = new HashSet<>();
    private final AtomicInteger unwritten = new AtomicInteger();
    private long windowStartNs;
    private long suppressed;

    public ThrottledLog(Logger logger, Executor writer, LongSupplier clock) {
        this.logger = logger;
        this.writer = writer;
        this.clock = clock;
        windowStartNs = clock.getAsLong();
    }

    @Override
    public synchronized void warn(String message, @Nullable Throwable cause) {
        long nowNs = clock.getAsLong();
        if (nowNs - windowStartNs >= WINDOW_NS) {
            windowStartNs = nowNs;
            inWindow.clear();
        }
        if (inWindow.size() == MESSAGES_PER_WINDOW
                || unwritten.get() >= MAX_UNWRITTEN
                || !inWindow.add(kindOf(message, cause))) {
            suppressed++;
            return;
        }
        String line = suppressed == 0 ? message : message + " (" + suppressed + " earlier warnings were left out)";
        suppressed = 0;
        unwritten.incrementAndGet();
        writer.execute(() -> {
            unwritten.decrementAndGet();
            logger.log(Logger.Level.WARNING, line, cause);
        });
    }

    /** An exception's text may differ each time, so its class and the place where it was thrown tell its kind. */
    private static List<Object> kindOf(String message, @Nullable Throwable cause) {
        List<Object> kind = new ArrayList<>(List.of(message));
        for (Throwable link = cause; link != null && kind.size() < MAX_KIND_PARTS; link = link.getCause()) {
            kind.add(List.of(link.getClass(), List.of(link.getStackTrace())));
        }
        return kind;
    }
}
