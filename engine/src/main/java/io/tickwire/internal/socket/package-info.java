/** The real machine: its clocks, threads and sockets. */
@NullMarked
package io.tickwire.internal.socket;

import org.jspecify.annotations.NullMarked;
