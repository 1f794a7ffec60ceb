/** What both sides of a transfer share: the link to the peer, the settings and the handle. */
@NullMarked
package io.tickwire.internal.transfer.common;

import org.jspecify.annotations.NullMarked;
