/** A connection's figures, which the agent writes and any thread reads. */
@NullMarked
package io.tickwire.internal.stats;

import org.jspecify.annotations.NullMarked;
