/**
 * An example game on the public API alone. {@code Arena} is its protocol. Read {@code Lobby}, {@code Match} and
 * {@code ServerProcess} for the server, and {@code Bot} for a client.
 */
@NullMarked
package io.tickwire.arena;

import org.jspecify.annotations.NullMarked;
