/** Captures packets in {@code serve}, and prints capture files. */
@NullMarked
package io.tickwire.tools.packets;

import org.jspecify.annotations.NullMarked;
