package io.tickwire.internal.security.cipher;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tickwire.internal.support.Foreign;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The system's OpenSSL 3, whose functions all keep their shape within that major version. Loading this class fails
 * where the library is missing. The library and its ciphers stay loaded until the JVM ends.
 */
final class Libcrypto {
    private static final int CPU_INFO = 9;
    private static final int CIPHER_OPERATION = 2;
    // An OSSL_ALGORITHM is four pointers: its names, its properties, its functions and a description.
    private static final int ALGORITHM_BYTES = 32;
    private static final int ALGORITHM_FUNCTIONS = 16;
    // An OSSL_DISPATCH is an int and a pointer.
    private static final int DISPATCH_BYTES = 16;
    private static final int DISPATCH_FUNCTION = 8;

    // AES-NI with PCLMULQDQ, and ARMv8's AES with PMULL.
    private static final long X86_AES_GCM = (1L << 57) | (1L << 33);
    private static final long ARM_AES_GCM = (1L << 2) | (1L << 5);

    private static final Object LIBRARY = Foreign.library("libcrypto.so.3");
    private static final Object CLEAR_ERRORS = Foreign.function(LIBRARY, "ERR_clear_error");
    private static final @Nullable ProvidedCipher CHACHA = find(Suite.CHACHA20_POLY1305);
    private static final @Nullable ProvidedCipher AES = find(Suite.AES_GCM);

    private Libcrypto() {}

    static ProvidedCipher cipher(Suite suite) {
        ProvidedCipher cipher = suite == Suite.AES_GCM ? AES : CHACHA;
        if (cipher == null) {
            throw new IllegalStateException("it has no " + suite.libcryptoName);
        }
        return cipher;
    }

    /** Asks the provider that the system's configuration chooses for the functions of a cipher. */
    private static @Nullable ProvidedCipher find(Suite suite) {
        long cipher = fetch(suite);
        if (cipher == 0) {
            return null;
        }
        long provider = call("EVP_CIPHER_get0_provider", cipher, 0, 0);
        for (long algorithm = ciphersOf(provider);
                algorithm != 0 && pointerAt(algorithm) != 0;
                algorithm += ALGORITHM_BYTES) {
            if (Stream.of(stringAt(pointerAt(algorithm)).split(":")).anyMatch(suite.libcryptoName::equalsIgnoreCase)) {
                return new ProvidedCipher(
                        call("OSSL_PROVIDER_get0_provider_ctx", provider, 0, 0),
                        functionsAt(pointerAt(algorithm + ALGORITHM_FUNCTIONS)));
            }
        }
        return null;
    }

    private static long ciphersOf(long provider) {
        UnsafeBuffer noCache = new UnsafeBuffer(ByteBuffer.allocateDirect(Integer.BYTES));
        try {
            return call("OSSL_PROVIDER_query_operation", provider, CIPHER_OPERATION, noCache.addressOffset());
        } finally {
            Reference.reachabilityFence(noCache);
        }
    }

    private static Map<Integer, Long> functionsAt(long table) {
        Map<Integer, Long> functions = new HashMap<>();
        for (long entry = table; intAt(entry) != 0; entry += DISPATCH_BYTES) {
            functions.put(intAt(entry), pointerAt(entry + DISPATCH_FUNCTION));
        }
        return functions;
    }

    /** Returns 0 if the library withholds the cipher, as it does ChaCha20 in FIPS mode. */
    private static long fetch(Suite suite) {
        UnsafeBuffer name = new UnsafeBuffer(ByteBuffer.allocateDirect(suite.libcryptoName.length() + 1));
        name.putBytes(0, suite.libcryptoName.getBytes(US_ASCII));
        // This is the application's thread, so its queue of errors must be left as it was found.
        call("ERR_set_mark", 0, 0, 0);
        try {
            return call("EVP_CIPHER_fetch", 0, name.addressOffset(), 0);
        } finally {
            call("ERR_pop_to_mark", 0, 0, 0);
            Reference.reachabilityFence(name);
        }
    }

    /** Returns the library's own account of the processor's features, which heeds any that the user has masked. */
    static String cpuInfo() {
        return stringAt(call("OpenSSL_version", CPU_INFO, 0, 0));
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

    /** The queue of errors belongs to the thread, where they would mislead other users of the library. */
    static void clearErrors() {
        Foreign.call(CLEAR_ERRORS, null, 0, 0, 0, 0, 0);
    }

    private static long call(String function, long a, long b, long c) {
        return Foreign.call(Foreign.function(LIBRARY, function), null, a, b, c, 0, 0);
    }

    private static int intAt(long address) {
        return new UnsafeBuffer(address, Integer.BYTES).getInt(0);
    }

    private static long pointerAt(long address) {
        return new UnsafeBuffer(address, Long.BYTES).getLong(0);
    }

    private static String stringAt(long address) {
        int length = (int) Foreign.call(Foreign.function("strlen"), null, address, 0, 0, 0, 0);
        return new UnsafeBuffer(address, length).getStringWithoutLengthAscii(0, length);
    }
}
