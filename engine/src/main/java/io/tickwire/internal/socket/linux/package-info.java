/** The Linux socket path: batched system calls through the foreign function API. */
@NullMarked
package io.tickwire.internal.socket.linux;

import org.jspecify.annotations.NullMarked;
