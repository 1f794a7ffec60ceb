/** Sealing and opening datagrams, in Java or with libcrypto. */
@NullMarked
package io.tickwire.internal.security.cipher;

import org.jspecify.annotations.NullMarked;
