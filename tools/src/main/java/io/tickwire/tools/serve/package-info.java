/** The echo server, and the features that options add to it. */
@NullMarked
package io.tickwire.tools.serve;

import org.jspecify.annotations.NullMarked;
