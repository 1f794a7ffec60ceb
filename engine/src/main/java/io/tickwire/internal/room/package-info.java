/** Which room a connection is in, and so which poll gets its events. */
@NullMarked
package io.tickwire.internal.room;

import org.jspecify.annotations.NullMarked;
