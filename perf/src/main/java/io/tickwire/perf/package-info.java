/** The bench command: it chooses trials, runs each in JVMs of its own, and reports. */
@NullMarked
package io.tickwire.perf;

import org.jspecify.annotations.NullMarked;
