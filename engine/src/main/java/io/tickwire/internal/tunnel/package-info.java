/** Players who reach a server by way of something else: both ends of a gateway's tunnel, and balancers. */
@NullMarked
package io.tickwire.internal.tunnel;

import org.jspecify.annotations.NullMarked;
