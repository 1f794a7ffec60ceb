/** The real machine as a host: its clocks, threads and log, and the choice of a socket path. */
@NullMarked
package io.tickwire.internal.system;

import org.jspecify.annotations.NullMarked;
