/** Connect tokens: their signature, the checks at a join, and the record of spent ones. */
@NullMarked
package io.tickwire.internal.security.token;

import org.jspecify.annotations.NullMarked;
