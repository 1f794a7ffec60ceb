package io.tickwire.internal.security;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.stream.IntStream;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProtectionTest {
    private static final int HEADER_BYTES = 8;
    private static final byte[] UP = Secrets.fromSeed("up", 1);
    private static final byte[] DOWN = Secrets.fromSeed("down", 1);
    private static final long[] COUNTERS = {0, (1 << 22) - 1, 1 << 22, 5, 1 << 24, (1L << 32) - 1, 1L << 32, 1L << 62};

    enum Suite {
        PLAINTEXT,
        CHACHA,
        AES
    }

    private final Workspace workspace = new Workspace();
    private final UnsafeBuffer datagram = new UnsafeBuffer(ByteBuffer.allocateDirect(9000), 3, 8972);

    private Protection end(Suite suite, boolean client) {
        if (suite == Suite.PLAINTEXT) {
            return new PlainExchange(UP, client).protection(workspace, false);
        }
        Aead aead = suite == Suite.AES ? new AesGcm() : workspace.chaChaPoly;
        return new Encrypted(aead, workspace, client ? UP : DOWN, client ? DOWN : UP);
    }

    @ParameterizedTest
    @EnumSource(names = {"CHACHA", "AES"})
    void sealsAsTheJdkDoesAtEveryLengthAndAcrossRekeys(Suite suite) throws Exception {
        Protection client = end(suite, true);
        Protection server = end(suite, false);
        for (int length : IntStream.concat(IntStream.range(8, 210), IntStream.of(1184, 8956))
                .toArray()) {
            long counter = COUNTERS[length % COUNTERS.length];
            byte[] plain = new byte[length];
            new Random(length).nextBytes(plain);
            datagram.putBytes(0, plain);

            client.seal(datagram, HEADER_BYTES, length, counter);
            assertThat(read(HEADER_BYTES, length + 16)).isEqualTo(sealWithJdk(suite, plain, counter));
            assertThat(server.open(datagram, HEADER_BYTES, length + 16, counter))
                    .isTrue();
            assertThat(read(0, length)).isEqualTo(plain);
        }
    }

    @ParameterizedTest
    @EnumSource
    void rejectsEveryChangeAndStillOpensTheOriginal(Suite suite) {
        Protection client = end(suite, true);
        Protection server = end(suite, false);
        int length = 40 + client.tagBytes();
        client.seal(datagram, HEADER_BYTES, 40, 7);

        for (int bit = 0; bit < length * 8; bit++) {
            byte original = datagram.getByte(bit / 8);
            datagram.putByte(bit / 8, (byte) (original ^ 1 << bit % 8));
            assertThat(server.open(datagram, HEADER_BYTES, length, 7))
                    .as("bit %d", bit)
                    .isFalse();
            datagram.putByte(bit / 8, original);
        }
        for (int shorter = 0; shorter < length; shorter++) {
            assertThat(server.open(datagram, HEADER_BYTES, shorter, 7)).isFalse();
        }
        for (long counter : COUNTERS) {
            assertThat(server.open(datagram, HEADER_BYTES, length, 8 + counter * 2))
                    .isFalse();
        }
        assertThat(server.open(datagram, HEADER_BYTES, length, 7 + (1L << 32))).isFalse();
        assertThat(client.open(datagram, HEADER_BYTES, length, 7))
                .as("reflected")
                .isFalse();
        assertThat(server.open(new UnsafeBuffer(new byte[65_000]), HEADER_BYTES, 65_000, 7))
                .isFalse();
        assertThat(server.open(datagram, HEADER_BYTES, length, 7)).isTrue();
    }

    @ParameterizedTest
    @EnumSource(names = {"PLAINTEXT", "CHACHA"})
    void makesNoGarbageEvenOnForgeriesAndRekeys(Suite suite) {
        Protection client = end(suite, true);
        Protection server = end(suite, false);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        int opened = 0;
        for (int round = 0; round < 5; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (long i = 0; i < 1000; i++) {
                client.seal(datagram, HEADER_BYTES, 100, i << 20);
                opened += server.open(datagram, HEADER_BYTES, 100 + server.tagBytes(), (i << 20) + i % 2) ? 1 : 0;
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(opened).isEqualTo(2500);
        assertThat(least).isZero();
    }

    private byte[] read(int from, int to) {
        byte[] bytes = new byte[to - from];
        datagram.getBytes(from, bytes);
        return bytes;
    }

    /** Follows docs/wire-handshake.md with nothing but the JDK. */
    private static byte[] sealWithJdk(Suite suite, byte[] plain, long counter) throws Exception {
        Cipher stream = Cipher.getInstance("ChaCha20");
        stream.init(
                Cipher.ENCRYPT_MODE,
                new SecretKeySpec(UP, "ChaCha20"),
                new ChaCha20ParameterSpec(nonce(counter >>> 22, ByteOrder.LITTLE_ENDIAN), 1));
        byte[] key = stream.doFinal(new byte[32]);
        Cipher cipher = Cipher.getInstance(suite == Suite.AES ? "AES/GCM/NoPadding" : "ChaCha20-Poly1305");
        cipher.init(
                Cipher.ENCRYPT_MODE,
                new SecretKeySpec(key, suite == Suite.AES ? "AES" : "ChaCha20"),
                suite == Suite.AES
                        ? new GCMParameterSpec(128, nonce(counter, ByteOrder.BIG_ENDIAN))
                        : new IvParameterSpec(nonce(counter, ByteOrder.LITTLE_ENDIAN)));
        cipher.updateAAD(plain, 0, HEADER_BYTES);
        return cipher.doFinal(plain, HEADER_BYTES, plain.length - HEADER_BYTES);
    }

    private static byte[] nonce(long value, ByteOrder order) {
        return ByteBuffer.allocate(12).order(order).putLong(4, value).array();
    }
}
