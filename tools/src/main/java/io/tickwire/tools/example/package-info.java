/** The example game's commands, and its bots for a load test. */
@NullMarked
package io.tickwire.tools.example;

import org.jspecify.annotations.NullMarked;
