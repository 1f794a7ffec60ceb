/** Connections with channels of messages over UDP. Start at {@link io.tickwire.Endpoint}. */
@NullMarked
package io.tickwire;

import org.jspecify.annotations.NullMarked;
