package io.tickwire.internal.security;

import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.cipher.Protection;
import io.tickwire.internal.security.cipher.Suite;
import java.security.GeneralSecurityException;

/** One end of a two-message key exchange. It moves between threads, but only one uses it at a time. */
public interface KeyExchange {
    /** Returns this end's message. Slow for a client; a server has done its slow work in {@link #read}. */
    byte[] write(byte[] payload) throws GeneralSecurityException;

    /** Returns the payload of the peer's message. Slow. A failure changes nothing, so the real message may follow. */
    byte[] read(byte[] message) throws GeneralSecurityException;

    /** Returns the protection for the connection, once both messages have passed. */
    Protection protection(Ciphers ciphers, Suite suite);
}
