/** Connections on the agent. A session only wires mechanisms together and keeps their timers. */
@NullMarked
package io.tickwire.internal.connection;

import org.jspecify.annotations.NullMarked;
