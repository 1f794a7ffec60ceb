/** Reliable messages to addresses that have no connection, and LAN discovery. */
@NullMarked
package io.tickwire.unconnected;

import org.jspecify.annotations.NullMarked;
