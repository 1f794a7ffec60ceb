/** Keys and secrets: their algorithms, text forms and files. */
@NullMarked
package io.tickwire.internal.security.keys;

import org.jspecify.annotations.NullMarked;
