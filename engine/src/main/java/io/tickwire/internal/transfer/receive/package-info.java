/** The receiving side of transfers. */
@NullMarked
package io.tickwire.internal.transfer.receive;

import org.jspecify.annotations.NullMarked;
