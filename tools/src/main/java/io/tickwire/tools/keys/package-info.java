/** Commands that make keys and tickets. */
@NullMarked
package io.tickwire.tools.keys;

import org.jspecify.annotations.NullMarked;
