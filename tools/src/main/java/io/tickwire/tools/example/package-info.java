/** An example game on the public API alone. Read {@code Arena}, then {@code ArenaServer} and {@code Bot}. */
@NullMarked
package io.tickwire.tools.example;

import org.jspecify.annotations.NullMarked;
