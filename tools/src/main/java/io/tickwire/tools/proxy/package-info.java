/** The simulator's bad link, between real sockets. */
@NullMarked
package io.tickwire.tools.proxy;

import org.jspecify.annotations.NullMarked;
