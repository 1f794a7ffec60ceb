package io.tickwire.tools.simulate;

import java.util.Locale;

/** What the checkers hold the engine to. */
enum Rule {
    EXACTLY_ONCE,
    ORDER,
    INTEGRITY,
    TRUE_RECEIPTS,
    ONE_FINAL_EVENT,
    MEMORY_BOUND,
    AMPLIFICATION,
    /** Once the network has healed everything finishes, and no connection ends without a cause. */
    PROGRESS,
    NO_LEAK,
    NO_BUSY_LOOP,
    NO_INTERNAL_ERROR;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
