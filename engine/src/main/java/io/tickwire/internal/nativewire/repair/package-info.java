/** What is sent ahead of a loss: repeats and parity. */
@NullMarked
package io.tickwire.internal.nativewire.repair;

import org.jspecify.annotations.NullMarked;
