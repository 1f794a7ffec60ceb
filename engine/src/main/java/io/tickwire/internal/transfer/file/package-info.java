/**
 * The disk side of transfers. All file I/O and hashing runs in tasks of the
 * {@link io.tickwire.internal.transfer.file.Disk}.
 */
@NullMarked
package io.tickwire.internal.transfer.file;

import org.jspecify.annotations.NullMarked;
