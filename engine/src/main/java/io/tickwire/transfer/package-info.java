/** Large payloads and files, with progress, abort and resume. Start at {@link io.tickwire.transfer.Transfers}. */
@NullMarked
package io.tickwire.transfer;

import org.jspecify.annotations.NullMarked;
