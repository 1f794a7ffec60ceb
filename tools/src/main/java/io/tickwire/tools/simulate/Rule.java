package io.tickwire.tools.simulate;

import java.util.Locale;

/** What the checkers hold the engine to. */
enum Rule {
    EXACTLY_ONCE,
    ORDER,
    INTEGRITY,
    TRUE_RECEIPTS,
    /** A close by the peer, or the end of a stream, comes after all of the peer's reliable data. */
    TRUE_CLOSES,
    ONE_FINAL_EVENT,
    /** A buffer that is lent to the application holds its message and nothing else. */
    LENT_BUFFERS,
    /** A handler that throws costs what its answer to {@code onError} says, and no other connection. */
    CONTAINMENT,
    /** A reader that has stalled on a latest channel ends with the newest message. */
    NEWEST_WINS,
    /** A drain lets transfers finish, and is over at its deadline. */
    DRAIN,
    /** A redirect has one outcome, and both ends learn the same. */
    REDIRECTS,
    /** A token lets one player in, once and within its lifetime. */
    TOKENS,
    /** Whatever other clients and channels do, a player's small messages arrive within a few round trips. */
    ISOLATION,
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
