package io.tickwire.internal.events;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.ErrorAction;
import io.tickwire.Handler;
import io.tickwire.internal.support.Faults;
import org.jspecify.annotations.Nullable;

/** Decides what the application's exceptions cost in one room. Only the thread that polls it may call. */
public final class HandlerErrors implements Delivery.ErrorPolicy {
    private final Faults faults;

    /** What the poll throws once it has tidied up. */
    private @Nullable Error pendingError;

    public HandlerErrors(Faults faults) {
        this.faults = faults;
    }

    @Override
    public @Nullable CloseReason onError(Handler handler, @Nullable Connection connection, Throwable thrown) {
        faults.callbackErrors.incrementAndGet();
        ErrorAction action =
                thrown instanceof Exception error ? ask(handler, connection, error) : ErrorAction.UNHANDLED;
        if (action != ErrorAction.CONTINUE && action != ErrorAction.END_CONNECTION) {
            faults.log.warn("a handler threw", thrown);
            if (thrown instanceof Error error) {
                throwLater(error);
            } else if (faults.failsTests) {
                throwLater(new AssertionError("a handler threw, and Handler.onError did not handle it", thrown));
            }
        }
        return action == ErrorAction.CONTINUE
                ? null
                : new CloseReason(CloseReason.Cause.HANDLER_FAILED, thrown.toString(), false);
    }

    /** Tells the handler of a bug that the engine has contained, if there was one. */
    public void tellBug(Handler handler) {
        Exception bug = faults.takeUntoldBug();
        if (bug != null && ask(handler, null, bug) == ErrorAction.UNHANDLED && faults.failsTests) {
            throwLater(new AssertionError(bug.getMessage(), bug));
        }
    }

    /** Ends a poll by throwing what was kept for this moment. */
    public void throwPending() {
        Error error = pendingError;
        if (error != null) {
            pendingError = null;
            throw error;
        }
    }

    private ErrorAction ask(Handler handler, @Nullable Connection connection, Exception error) {
        try {
            return handler.onError(connection, error);
        } catch (Throwable second) {
            if (second instanceof Error severe) {
                throwLater(severe);
            } else if (!second.equals(error)) {
                error.addSuppressed(second);
            }
            return ErrorAction.UNHANDLED;
        }
    }

    private void throwLater(Error error) {
        pendingError = pendingError == null ? error : pendingError;
    }
}
