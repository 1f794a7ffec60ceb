/** What the two socket paths share: waiting for datagrams, interfaces and multicast groups. */
@NullMarked
package io.tickwire.internal.socket;

import org.jspecify.annotations.NullMarked;
