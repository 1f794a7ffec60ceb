package io.tickwire.internal.security.cipher;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tickwire.internal.support.Foreign;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The system's OpenSSL 3, whose EVP functions all keep their shape within that major version. Loading this class fails
 * where the library is missing. The library and its ciphers stay loaded until the JVM ends.
 */
final class Libcrypto {
    private static final int SUCCESS = 1;
    private static final int GET_TAG = 0x10;
    private static final int SET_TAG = 0x11;
    private static final int CPU_INFO = 9;

    // AES-NI with PCLMULQDQ, and ARMv8's AES with PMULL.
    private static final long X86_AES_GCM = (1L << 57) | (1L << 33);
    private static final long ARM_AES_GCM = (1L << 2) | (1L << 5);

    private static final Object LIBRARY = Foreign.library("libcrypto.so.3");
    private static final Object NEW = Foreign.function(LIBRARY, "EVP_CIPHER_CTX_new");
    private static final Object FREE = Foreign.function(LIBRARY, "EVP_CIPHER_CTX_free");
    private static final Object ENCRYPT = Foreign.function(LIBRARY, "EVP_EncryptInit_ex");
    private static final Object DECRYPT = Foreign.function(LIBRARY, "EVP_DecryptInit_ex");
    private static final Object UPDATE = Foreign.function(LIBRARY, "EVP_CipherUpdate");
    private static final Object FINAL = Foreign.function(LIBRARY, "EVP_CipherFinal_ex");
    private static final Object CONTROL = Foreign.function(LIBRARY, "EVP_CIPHER_CTX_ctrl");
    private static final Object CLEAR_ERRORS = Foreign.function(LIBRARY, "ERR_clear_error");
    private static final long CHACHA = fetch(Suite.CHACHA20_POLY1305);
    private static final long AES = fetch(Suite.AES_GCM);

    private Libcrypto() {}

    /** Returns 0 if the library withholds the cipher, as it does ChaCha20 in FIPS mode. */
    private static long fetch(Suite suite) {
        UnsafeBuffer name = new UnsafeBuffer(ByteBuffer.allocateDirect(suite.libcryptoName.length() + 1));
        name.putBytes(0, suite.libcryptoName.getBytes(US_ASCII));
        Object fetch = Foreign.function(LIBRARY, "EVP_CIPHER_fetch");
        Object dropOurErrors = Foreign.function(LIBRARY, "ERR_pop_to_mark");
        // This is the application's thread, so its queue of errors must be left as it was found.
        Foreign.call(Foreign.function(LIBRARY, "ERR_set_mark"), null, 0, 0, 0, 0, 0);
        try {
            return Foreign.call(fetch, null, 0, name.addressOffset(), 0, 0, 0);
        } finally {
            Foreign.call(dropOurErrors, null, 0, 0, 0, 0, 0);
            Reference.reachabilityFence(name);
        }
    }

    /** Returns the library's own account of the processor's features, which heeds any that the user has masked. */
    static String cpuInfo() {
        long address = Foreign.call(Foreign.function(LIBRARY, "OpenSSL_version"), null, CPU_INFO, 0, 0, 0, 0);
        long length = Foreign.call(Foreign.function("strlen"), null, address, 0, 0, 0, 0);
        return new UnsafeBuffer(address, (int) length).getStringWithoutLengthAscii(0, (int) length);
    }

    /** Tells whether AES-GCM runs on the processor's own instructions. Without them ChaCha20 is faster and safer. */
    static boolean hasAesInstructions(String cpuInfo) {
        Matcher found =
                Pattern.compile("OPENSSL_(ia32|arm)cap=0x(\\p{XDigit}{1,16})").matcher(cpuInfo);
        if (!found.find()) {
            return false;
        }
        long wanted = found.group(1).equals("arm") ? ARM_AES_GCM : X86_AES_GCM;
        return (Long.parseUnsignedLong(found.group(2), 16) & wanted) == wanted;
    }

    /** Returns a context for one direction of a cipher, which the caller must {@link #free}. */
    static long newContext(Suite suite, boolean sealing) {
        long cipher = suite == Suite.AES_GCM ? AES : CHACHA;
        if (cipher == 0) {
            throw new IllegalStateException("it has no " + suite.libcryptoName);
        }
        long context = Foreign.call(NEW, null, 0, 0, 0, 0, 0);
        if (context == 0 || !succeeds(sealing ? ENCRYPT : DECRYPT, context, cipher, 0, 0, 0)) {
            free(context);
            throw new IllegalStateException("libcrypto cannot set up " + suite.libcryptoName);
        }
        return context;
    }

    /** Wipes and frees a context. It takes 0 too. */
    static void free(long context) {
        Foreign.call(FREE, null, context, 0, 0, 0, 0);
    }

    /** Begins a datagram. With a key of 0, the context keeps the one it has. */
    static void begin(long context, boolean sealing, long key, long nonce) {
        require(sealing ? succeeds(ENCRYPT, context, 0, 0, key, nonce) : succeeds(DECRYPT, context, 0, 0, key, nonce));
    }

    /** Takes bytes in. With an {@code out} of 0 they are only authenticated. An int is written to {@code count}. */
    static void update(long context, long out, long count, long in, int length) {
        require(succeeds(UPDATE, context, out, count, in, length));
    }

    static void finishSealing(long context, long tag, long count) {
        require(succeeds(FINAL, context, tag, count, 0, 0));
        require(succeeds(CONTROL, context, GET_TAG, Aead.TAG_BYTES, tag, 0));
    }

    /** Tells whether the tag is right. */
    static boolean finishOpening(long context, long tag, long count) {
        require(succeeds(CONTROL, context, SET_TAG, Aead.TAG_BYTES, tag, 0));
        return succeeds(FINAL, context, tag, count, 0, 0);
    }

    private static boolean succeeds(Object function, long a, long b, long c, long d, long e) {
        if ((int) Foreign.call(function, null, a, b, c, d, e) == SUCCESS) {
            return true;
        }
        // The queue of errors belongs to the thread, where it would mislead other users of the library.
        Foreign.call(CLEAR_ERRORS, null, 0, 0, 0, 0, 0);
        return false;
    }

    private static void require(boolean succeeded) {
        if (!succeeded) {
            throw new IllegalStateException("a call of libcrypto failed");
        }
    }
}
