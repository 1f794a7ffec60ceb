/** The wire format of UDT 4, as its reference library speaks it. */
@NullMarked
package io.tickwire.codec.udt;

import org.jspecify.annotations.NullMarked;
