/** Connections on the wire of UDT 4, which the C++ library libudt speaks. */
@NullMarked
package io.tickwire.udt;

import org.jspecify.annotations.NullMarked;
