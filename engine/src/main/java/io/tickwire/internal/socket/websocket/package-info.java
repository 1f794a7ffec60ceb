/** A client's way in where UDP is blocked, on the JDK's WebSocket client. */
@NullMarked
package io.tickwire.internal.socket.websocket;

import org.jspecify.annotations.NullMarked;
