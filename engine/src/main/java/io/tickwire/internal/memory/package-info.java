/** Pooled off-heap blocks, and the containers that hold them without garbage. */
@NullMarked
package io.tickwire.internal.memory;

import org.jspecify.annotations.NullMarked;
