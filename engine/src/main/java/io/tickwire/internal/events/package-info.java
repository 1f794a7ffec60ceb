/** How events get from the agent to a handler, on the thread that polls. */
@NullMarked
package io.tickwire.internal.events;

import org.jspecify.annotations.NullMarked;
