/** The wire format of unconnected messages. */
@NullMarked
package io.tickwire.codec.chunked;

import org.jspecify.annotations.NullMarked;
