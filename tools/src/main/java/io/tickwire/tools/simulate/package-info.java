/** Random worlds on the simulator, and the checkers that watch them from outside the engine. */
@NullMarked
package io.tickwire.tools.simulate;

import org.jspecify.annotations.NullMarked;
