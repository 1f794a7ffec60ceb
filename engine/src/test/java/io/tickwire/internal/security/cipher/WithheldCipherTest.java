package io.tickwire.internal.security.cipher;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.Jvms;
import io.tickwire.Security.CipherCode;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.support.Foreign;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** libcrypto withholds ChaCha20-Poly1305 in FIPS mode, and every cipher if its FIPS module is missing. */
class WithheldCipherTest {
    @BeforeEach
    void needsTheLibrary() {
        assumeTrue(
                Foreign.missingRequirement().isEmpty() && LibcryptoCheck.FAULTS.isEmpty(),
                "needs JDK 21 and libcrypto 3");
    }

    @Test
    void shouldKeepAesGcmWhenChaChaIsWithheld() {
        Ciphers ciphers = new Ciphers(new DirectMemory(), Set.of(Suite.CHACHA20_POLY1305));

        assertThat(ciphers.code()).isEqualTo(CipherCode.LIBCRYPTO);
        assertThat(ciphers.hasFastAesGcm()).isEqualTo(LibcryptoCheck.FAST_AES);
        assertThat(ciphers.aead(Suite.AES_GCM)).isInstanceOf(LibcryptoAead.class);
        assertThat(ciphers.aead(Suite.CHACHA20_POLY1305)).isInstanceOf(ChaChaPoly.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "true"})
    void shouldLeaveTheThreadsErrorQueueAsItWas(String holdsAnError) throws Exception {
        assertThat(Jvms.run(List.of(), InFipsMode.class.getName(), holdsAnError))
                .contains("it has no ChaCha20-Poly1305");
    }

    static final class InFipsMode {
        private static final Object LIBRARY = Foreign.library("libcrypto.so.3");
        private static final UnsafeBuffer NAME = new UnsafeBuffer(ByteBuffer.allocateDirect(16));

        private InFipsMode() {}

        public static void main(String[] args) {
            boolean holdsAnError = Boolean.parseBoolean(args[0]);
            call("EVP_default_properties_enable_fips", 1);
            if (holdsAnError) {
                NAME.putBytes(0, "no such cipher".getBytes(US_ASCII));
                call("EVP_CIPHER_fetch", NAME.addressOffset());
            }

            Ciphers.open(CipherCode.AUTO, new DirectMemory(), (message, cause) -> System.out.println(message));

            assertThat(call("ERR_get_error", 0) != 0).isEqualTo(holdsAnError);
            assertThat(call("ERR_get_error", 0)).isZero();
        }

        /** The first argument of 0 is the library's default context. */
        private static long call(String function, long secondArgument) {
            return Foreign.call(Foreign.function(LIBRARY, function), null, 0, secondArgument, 0, 0, 0);
        }
    }
}
