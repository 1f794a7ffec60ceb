/** Unconnected messages: chunking, reassembly, the credit of unproven addresses, and discovery. */
@NullMarked
package io.tickwire.internal.unconnected;

import org.jspecify.annotations.NullMarked;
