/** The key exchange of a handshake, which yields the protection of a connection's datagrams. */
@NullMarked
package io.tickwire.internal.security;

import org.jspecify.annotations.NullMarked;
