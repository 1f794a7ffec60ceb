/** Making threads, parking them briefly, and passing commands to the agent. */
@NullMarked
package io.tickwire.internal.thread;

import org.jspecify.annotations.NullMarked;
