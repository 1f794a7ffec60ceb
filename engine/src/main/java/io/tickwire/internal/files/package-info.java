/** Files that appear whole or not at all, file locks, and plain words for a failed file operation. */
@NullMarked
package io.tickwire.internal.files;

import org.jspecify.annotations.NullMarked;
