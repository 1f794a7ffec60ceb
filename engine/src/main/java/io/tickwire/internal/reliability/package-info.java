/**
 * The mechanisms that make delivery reliable, one to a class. Sequences are ever-growing longs; no class knows a wire.
 */
@NullMarked
package io.tickwire.internal.reliability;

import org.jspecify.annotations.NullMarked;
