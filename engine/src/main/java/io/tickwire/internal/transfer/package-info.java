/** The transfer protocol, which knows only links, ticks and payloads. One thread at a time runs it. */
@NullMarked
package io.tickwire.internal.transfer;

import org.jspecify.annotations.NullMarked;
