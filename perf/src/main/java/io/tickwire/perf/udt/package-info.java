/** Tickwire's side of the comparison with libudt, which perf/udt.sh runs. */
@NullMarked
package io.tickwire.perf.udt;

import org.jspecify.annotations.NullMarked;
