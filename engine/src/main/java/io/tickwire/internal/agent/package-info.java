/** The endpoint and its duty cycle, which join sockets, sessions and services. */
@NullMarked
package io.tickwire.internal.agent;

import org.jspecify.annotations.NullMarked;
