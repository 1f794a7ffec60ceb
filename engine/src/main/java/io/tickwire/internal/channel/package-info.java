/** Channels on the agent: queues and turns on the way out, order and credit on the way in. */
@NullMarked
package io.tickwire.internal.channel;

import org.jspecify.annotations.NullMarked;
