/** Making threads, and parking them briefly. */
@NullMarked
package io.tickwire.internal.thread;

import org.jspecify.annotations.NullMarked;
