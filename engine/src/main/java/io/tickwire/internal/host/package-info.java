/** What the engine needs from the outside world. The real machine and the simulator each provide it. */
@NullMarked
package io.tickwire.internal.host;

import org.jspecify.annotations.NullMarked;
