/** The {@code tickwire} command line. Its commands and options are stable; its classes are not an API. */
@NullMarked
package io.tickwire.tools;

import org.jspecify.annotations.NullMarked;
