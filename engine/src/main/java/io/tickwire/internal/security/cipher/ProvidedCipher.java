package io.tickwire.internal.security.cipher;

import io.tickwire.internal.security.keys.TextForm;
import io.tickwire.internal.support.Foreign;
import java.util.Map;

/**
 * A cipher's functions in its OpenSSL provider, as provider-cipher(7) describes them. The EVP functions only wrap
 * these, and for each datagram look up parameters by name, which takes as long as sealing a small one.
 */
final class ProvidedCipher {
    // The numbers of core_dispatch.h.
    private static final int NEW_CONTEXT = 1;
    private static final int ENCRYPT_INIT = 2;
    private static final int DECRYPT_INIT = 3;
    private static final int UPDATE = 4;
    private static final int FINAL = 5;
    private static final int FREE_CONTEXT = 7;
    private static final int GET_PARAMETERS = 10;
    private static final int SET_PARAMETERS = 11;

    private final long providerContext;
    private final Object newContext;
    private final Object encryptInit;
    private final Object decryptInit;
    private final Object update;
    private final Object finish;
    private final Object freeContext;
    private final Object getParameters;
    private final Object setParameters;

    ProvidedCipher(long providerContext, Map<Integer, Long> addresses) {
        this.providerContext = providerContext;
        newContext = function(addresses, NEW_CONTEXT);
        encryptInit = function(addresses, ENCRYPT_INIT);
        decryptInit = function(addresses, DECRYPT_INIT);
        update = function(addresses, UPDATE);
        finish = function(addresses, FINAL);
        freeContext = function(addresses, FREE_CONTEXT);
        getParameters = function(addresses, GET_PARAMETERS);
        setParameters = function(addresses, SET_PARAMETERS);
    }

    private static Object function(Map<Integer, Long> addresses, int number) {
        Long address = addresses.get(number);
        if (address == null) {
            throw new LinkageError("its provider has no cipher function " + number);
        }
        return Foreign.function(address);
    }

    /** Returns a context, which the caller must {@link #free}. */
    long newContext() {
        long context = Foreign.call(newContext, null, providerContext, 0, 0, 0, 0);
        require(context != 0);
        return context;
    }

    /** Wipes and frees a context. */
    void free(long context) {
        Foreign.call(freeContext, null, context, 0, 0, 0, 0);
    }

    /** Begins a datagram. With a key of 0, the context keeps the one it has. */
    void begin(long context, boolean sealing, long key, long nonce) {
        int keyBytes = key == 0 ? 0 : TextForm.KEY_BYTES;
        require(succeeds(sealing ? encryptInit : decryptInit, context, key, keyBytes, nonce, Aead.NONCE_BYTES, 0));
    }

    /** Takes bytes in. With an {@code out} of 0 they are only authenticated. A long is written to {@code count}. */
    void update(long context, long out, long count, long in, int length) {
        require(succeeds(update, context, out, count, length, in, length));
    }

    /** Writes the tag to the place that a list of parameters names. */
    void finishSealing(long context, long tagParameters, long count) {
        require(succeeds(finish, context, 0, count, 0, 0, 0));
        require(succeeds(getParameters, context, tagParameters, 0, 0, 0, 0));
    }

    /** Tells whether the tag that a list of parameters names is right. */
    boolean finishOpening(long context, long tagParameters, long count) {
        require(succeeds(setParameters, context, tagParameters, 0, 0, 0, 0));
        return succeeds(finish, context, 0, count, 0, 0, 0);
    }

    private static boolean succeeds(Object function, long a, long b, long c, long d, long e, long f) {
        if ((int) Foreign.call(function, null, a, b, c, d, e, f) == 1) {
            return true;
        }
        Libcrypto.clearErrors();
        return false;
    }

    private static void require(boolean succeeded) {
        if (!succeeded) {
            throw new IllegalStateException("a call of libcrypto failed");
        }
    }
}
