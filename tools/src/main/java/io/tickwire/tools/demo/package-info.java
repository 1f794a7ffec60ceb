/** A first look: the same players on the same bad link, with repeats off and on. */
@NullMarked
package io.tickwire.tools.demo;

import org.jspecify.annotations.NullMarked;
