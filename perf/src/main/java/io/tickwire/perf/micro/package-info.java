/** JMH benchmarks of the engine's hot structures, run by {@code tickwire bench micro}. */
@NullMarked
package io.tickwire.perf.micro;

import org.jspecify.annotations.NullMarked;
