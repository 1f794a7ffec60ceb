/** The connection that the application holds, which joins its sending, its events and its room. */
@NullMarked
package io.tickwire.internal.handle;

import org.jspecify.annotations.NullMarked;
