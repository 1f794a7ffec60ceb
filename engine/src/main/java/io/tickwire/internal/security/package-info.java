/** Key agreement, and the protection of datagrams. */
@NullMarked
package io.tickwire.internal.security;

import org.jspecify.annotations.NullMarked;
