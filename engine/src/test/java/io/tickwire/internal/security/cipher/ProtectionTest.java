package io.tickwire.internal.security.cipher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.security.PlainExchange;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.support.Foreign;
import java.lang.management.ManagementFactory;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProtectionTest {
    private static final int HEADER_BYTES = 8;
    private static final byte[] UP = Secrets.fromSeed("up", 1);
    private static final byte[] DOWN = Secrets.fromSeed("down", 1);
    private static final long[] COUNTERS = {0, (1 << 22) - 1, 1 << 22, 5, 1 << 24, (1L << 32) - 1, 1L << 32, 1L << 62};

    enum Kind {
        PLAINTEXT,
        CHACHA,
        AES,
        LIBCRYPTO_CHACHA,
        LIBCRYPTO_AES;

        Suite suite() {
            return name().endsWith("AES") ? Suite.AES_GCM : Suite.CHACHA20_POLY1305;
        }
    }

    private final Ciphers ciphers = new Ciphers();
    private final Map<Suite, LibcryptoAead> library = new EnumMap<>(Suite.class);
    private final UnsafeBuffer datagram = new UnsafeBuffer(ByteBuffer.allocateDirect(9000), 3, 8972);

    @AfterEach
    void freeLibrary() {
        library.values().forEach(LibcryptoAead::close);
    }

    private Aead aead(Kind kind) {
        if (!kind.name().startsWith("LIBCRYPTO")) {
            return ciphers.aead(kind.suite());
        }
        assumeTrue(Foreign.missingRequirement().isEmpty());
        assumeFalse(LibcryptoCheck.FAULTS.getOrDefault(kind.suite(), "").matches("(cannot load|it has no) .*"));
        return library.computeIfAbsent(kind.suite(), suite -> new LibcryptoAead(suite, new DirectMemory()));
    }

    private Protection end(Kind kind, boolean client) {
        if (kind == Kind.PLAINTEXT) {
            return new PlainExchange(UP, client).protection(ciphers, kind.suite());
        }
        return new Encrypted(aead(kind), ciphers, client ? UP : DOWN, client ? DOWN : UP);
    }

    @ParameterizedTest
    @EnumSource(names = "PLAINTEXT", mode = EnumSource.Mode.EXCLUDE)
    void sealsAsTheJdkDoesAtEveryLengthAndAcrossRekeys(Kind kind) throws Exception {
        Protection client = end(kind, true);
        Protection server = end(kind, false);
        for (int length : IntStream.concat(IntStream.range(8, 210), IntStream.of(1184, 8956))
                .toArray()) {
            long counter = COUNTERS[length % COUNTERS.length];
            byte[] plain = new byte[length];
            new Random(length).nextBytes(plain);
            datagram.putBytes(0, plain);

            client.seal(datagram, HEADER_BYTES, length, counter);
            assertThat(read(HEADER_BYTES, length + 16)).isEqualTo(sealWithJdk(kind, plain, counter));
            assertThat(server.open(datagram, HEADER_BYTES, length + 16, counter))
                    .isTrue();
            assertThat(read(0, length)).isEqualTo(plain);
        }
    }

    @ParameterizedTest
    @EnumSource
    void rejectsEveryChangeAndStillOpensTheOriginal(Kind kind) {
        Protection client = end(kind, true);
        Protection server = end(kind, false);
        int length = 40 + client.tagBytes();
        client.seal(datagram, HEADER_BYTES, 40, 7);

        byte[] sealed = read(0, length);

        for (int bit = 0; bit < length * 8; bit++) {
            byte[] changed = sealed.clone();
            changed[bit / 8] ^= (byte) (1 << bit % 8);
            assertThat(opens(server, changed, 7)).as("bit %d", bit).isFalse();
        }
        for (int shorter = 0; shorter < length; shorter++) {
            assertThat(opens(server, Arrays.copyOf(sealed, shorter), 7)).isFalse();
        }
        for (long counter : COUNTERS) {
            assertThat(opens(server, sealed, 8 + counter * 2)).isFalse();
        }
        assertThat(opens(server, sealed, 7 + (1L << 32))).isFalse();
        assertThat(opens(client, sealed, 7)).as("reflected").isFalse();
        assertThat(server.open(new UnsafeBuffer(new byte[65_000]), HEADER_BYTES, 65_000, 7))
                .isFalse();
        assertThat(opens(server, sealed, 7)).isTrue();
    }

    private boolean opens(Protection end, byte[] bytes, long counter) {
        datagram.putBytes(0, bytes);
        return end.open(datagram, HEADER_BYTES, bytes.length, counter);
    }

    /**
     * RFC 8439 appendix A.5, and test case 14 of McGrew and Viega's GCM specification. Their nonces fit Noise's form.
     */
    @ParameterizedTest
    @EnumSource(names = "PLAINTEXT", mode = EnumSource.Mode.EXCLUDE)
    void passesThePublishedVectors(Kind kind) {
        HexFormat hex = HexFormat.of();
        boolean aes = kind.suite() == Suite.AES_GCM;
        byte[] key =
                aes ? new byte[32] : hex.parseHex("1c9240a5eb55d38af333888604f6b5f0473917c1402b80099dca5cbc207075c0");
        byte[] header = hex.parseHex(aes ? "" : "f33388860000000000004e91");
        String text = "Internet-Drafts are draft documents valid for a maximum of six months and may be updated,"
                + " replaced, or obsoleted by other documents at any time. It is inappropriate to use Internet-Drafts"
                + " as reference material or to cite them other than as /\u201cwork in progress./\u201d";
        byte[] plain = aes ? new byte[16] : text.getBytes(StandardCharsets.UTF_8);
        long nonce = aes ? 0 : 0x0807060504030201L;
        int end = header.length + plain.length;
        datagram.putBytes(0, header);
        datagram.putBytes(header.length, plain);

        aead(kind).seal(key, nonce, datagram, header.length, end);
        assertThat(hex.formatHex(read(header.length, end + 16)))
                .startsWith(aes ? "cea7403d4d606b6e074ec5d3baf39d18" : "64a0861575861af460f062c79be643bd")
                .endsWith(aes ? "d0d1c8a799996bf0265b98b5d48ab919" : "eead9d67890cbb22392336fea1851f38");
        assertThat(aead(kind).open(key, nonce, datagram, header.length, end)).isTrue();
        assertThat(read(header.length, end)).isEqualTo(plain);
    }

    @ParameterizedTest
    @EnumSource(names = {"LIBCRYPTO_CHACHA", "LIBCRYPTO_AES"})
    void oneContextServesManyConnectionsAndRefusesUseOnceClosed(Kind kind) {
        Aead shared = aead(kind);
        Aead java = ciphers.aead(kind.suite());
        assertThat(LibcryptoCheck.FAULTS).doesNotContainKey(kind.suite());
        for (int connection = 0; connection < 10_000; connection++) {
            byte[] key = Secrets.fromSeed("key", connection);
            shared.seal(key, 1, datagram, HEADER_BYTES, 40);
            assertThat(java.open(key, 1, datagram, HEADER_BYTES, 40)).isTrue();
            java.seal(key, 2, datagram, HEADER_BYTES, 40);
            assertThat(shared.open(key, 2, datagram, HEADER_BYTES, 40)).isTrue();
        }
        assertThatExceptionOfType(IndexOutOfBoundsException.class)
                .isThrownBy(() -> shared.seal(UP, 1, datagram, HEADER_BYTES, datagram.capacity() - 15));
        freeLibrary();
        assertThatExceptionOfType(IllegalStateException.class)
                .isThrownBy(() -> shared.seal(UP, 1, datagram, HEADER_BYTES, 40));
    }

    @Test
    void theCheckAtStartUpTellsAWrongCipherFromARightOne() {
        assertThat(LibcryptoCheck.agree(aead(Kind.AES), aead(Kind.AES))).isTrue();
        assertThat(LibcryptoCheck.agree(aead(Kind.AES), aead(Kind.CHACHA))).isFalse();
    }

    /** With a key of 1, the sum is that of the blocks, so these land just below, on and just above the prime. */
    @Test
    void poly1305ReducesFullyAroundItsPrime() {
        BigInteger prime = BigInteger.TWO.pow(130).subtract(BigInteger.valueOf(5));
        byte[] key = new byte[32];
        key[0] = 1;
        for (int lowest = 0xF0; lowest <= 0xFF; lowest++) {
            byte[] block = new byte[32];
            Arrays.fill(block, 0, 16, (byte) 0xFF);
            block[0] = (byte) lowest;
            // The header's block, a block of zeros and the lengths add up to 2^130 - 256 + lowest, once this is undone.
            block[0] -= 16;
            block[8] -= 16;
            byte[] tag = new byte[16];
            new Poly1305().tag(key, block, 16, 32, tag);
            BigInteger sum = BigInteger.TWO
                    .pow(130)
                    .add(BigInteger.valueOf(lowest - 256L))
                    .mod(prime);
            assertThat(new UnsafeBuffer(tag).getLong(0, ByteOrder.LITTLE_ENDIAN))
                    .isEqualTo(sum.longValue());
            assertThat(new UnsafeBuffer(tag).getLong(8, ByteOrder.LITTLE_ENDIAN))
                    .isEqualTo(sum.shiftRight(64).longValue());
        }
    }

    @ParameterizedTest
    @EnumSource(names = "AES", mode = EnumSource.Mode.EXCLUDE)
    void makesNoGarbageEvenOnForgeriesAndRekeys(Kind kind) {
        Protection client = end(kind, true);
        Protection server = end(kind, false);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 200 && least > 0; round++) {
            int opened = 0;
            long before = threads.getCurrentThreadAllocatedBytes();
            for (long i = 0; i < 1000; i++) {
                client.seal(datagram, HEADER_BYTES, 100, i << 20);
                opened += server.open(datagram, HEADER_BYTES, 100 + server.tagBytes(), (i << 20) + i % 2) ? 1 : 0;
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            assertThat(opened).isEqualTo(500);
        }
        assertThat(least).isZero();
    }

    private byte[] read(int from, int to) {
        byte[] bytes = new byte[to - from];
        datagram.getBytes(from, bytes);
        return bytes;
    }

    /** Follows docs/wire-handshake.md with nothing but the JDK. */
    private static byte[] sealWithJdk(Kind kind, byte[] plain, long counter) throws Exception {
        Cipher stream = Cipher.getInstance("ChaCha20");
        stream.init(
                Cipher.ENCRYPT_MODE,
                new SecretKeySpec(UP, "ChaCha20"),
                new ChaCha20ParameterSpec(nonce(counter >>> 22, ByteOrder.LITTLE_ENDIAN), 1));
        byte[] key = stream.doFinal(new byte[32]);
        Cipher cipher = Cipher.getInstance(kind.suite() == Suite.AES_GCM ? "AES/GCM/NoPadding" : "ChaCha20-Poly1305");
        cipher.init(
                Cipher.ENCRYPT_MODE,
                new SecretKeySpec(key, kind.suite() == Suite.AES_GCM ? "AES" : "ChaCha20"),
                kind.suite() == Suite.AES_GCM
                        ? new GCMParameterSpec(128, nonce(counter, ByteOrder.BIG_ENDIAN))
                        : new IvParameterSpec(nonce(counter, ByteOrder.LITTLE_ENDIAN)));
        cipher.updateAAD(plain, 0, HEADER_BYTES);
        return cipher.doFinal(plain, HEADER_BYTES, plain.length - HEADER_BYTES);
    }

    private static byte[] nonce(long value, ByteOrder order) {
        return ByteBuffer.allocate(12).order(order).putLong(4, value).array();
    }
}
