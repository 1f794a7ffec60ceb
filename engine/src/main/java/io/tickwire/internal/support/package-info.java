/** Small parts that every layer uses: settings, counters, checks and time. */
@NullMarked
package io.tickwire.internal.support;

import org.jspecify.annotations.NullMarked;
