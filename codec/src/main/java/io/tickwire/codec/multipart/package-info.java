/** The packets of transfers, which are the same on a connection and on any other carrier. */
@NullMarked
package io.tickwire.codec.multipart;

import org.jspecify.annotations.NullMarked;
