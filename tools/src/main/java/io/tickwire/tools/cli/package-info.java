/** What every command shares: parsing, errors, exit codes and the terminal. */
@NullMarked
package io.tickwire.tools.cli;

import org.jspecify.annotations.NullMarked;
