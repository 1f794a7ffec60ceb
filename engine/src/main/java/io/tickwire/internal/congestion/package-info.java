/** How fast a connection may send. Sizes and rates count IP bytes. */
@NullMarked
package io.tickwire.internal.congestion;

import org.jspecify.annotations.NullMarked;
