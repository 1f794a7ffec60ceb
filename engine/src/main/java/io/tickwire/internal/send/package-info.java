/** How a message gets from any thread to the agent: admission, a queue for each channel, and the flush. */
@NullMarked
package io.tickwire.internal.send;

import org.jspecify.annotations.NullMarked;
