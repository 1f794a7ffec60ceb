/** The UDT 4 wire: its handshake, and a session on the shared reliability core. */
@NullMarked
package io.tickwire.internal.udt;

import org.jspecify.annotations.NullMarked;
