/** The transports under comparison, each behind the same small interface and driven by one thread. */
@NullMarked
package io.tickwire.perf.peer;

import org.jspecify.annotations.NullMarked;
