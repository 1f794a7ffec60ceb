/** The sending side of transfers. */
@NullMarked
package io.tickwire.internal.transfer.send;

import org.jspecify.annotations.NullMarked;
