/** What runs inside a trial's JVMs: the traffic, its checks and its measurement. */
@NullMarked
package io.tickwire.perf.rig;

import org.jspecify.annotations.NullMarked;
