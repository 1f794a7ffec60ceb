package io.tickwire.perf.micro;

import io.tickwire.Security.CipherCode;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.security.NoiseNk;
import io.tickwire.internal.security.PlainExchange;
import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.cipher.Protection;
import io.tickwire.internal.security.cipher.Suite;
import io.tickwire.internal.security.keys.X25519;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.SplittableRandom;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Seals a datagram at one end and opens it at the other. Plaintext has a checksum in place of a tag. */
@State(Scope.Thread)
public class CipherBenchmark {
    private static final byte[] EMPTY = new byte[0];

    @Param({"plaintext", "chacha", "aes"})
    public String cipher = "";

    /** {@code AUTO} is libcrypto only on Linux with JDK 21 or later. */
    @Param({"JAVA", "AUTO"})
    public CipherCode code = CipherCode.JAVA;

    @Param({"128", "1456"})
    public int bytes;

    private final UnsafeBuffer datagram = new UnsafeBuffer(ByteBuffer.allocateDirect(1472));
    private List<Protection> ends = List.of();
    private @Nullable Ciphers ciphers;
    private long counter;

    @Setup
    public void shakeHands() throws GeneralSecurityException {
        byte[] secret = key(1);
        byte[] serverKey = X25519.publicKey(secret);
        boolean plain = cipher.equals("plaintext");
        var client = plain ? new PlainExchange(EMPTY, true) : NoiseNk.client(EMPTY, serverKey, key(2));
        var server = plain ? new PlainExchange(EMPTY, false) : NoiseNk.server(EMPTY, secret, serverKey, key(3));
        server.read(client.write(EMPTY));
        client.read(server.write(EMPTY));
        Suite suite = cipher.equals("aes") ? Suite.AES_GCM : Suite.CHACHA20_POLY1305;
        Ciphers shared = Ciphers.open(code, new DirectMemory(), (message, cause) -> System.err.println(message));
        ciphers = shared;
        ends = List.of(client.protection(shared, suite), server.protection(shared, suite));
    }

    @TearDown
    public void freeCiphers() {
        if (ciphers != null) {
            ciphers.close();
        }
    }

    private static byte[] key(long seed) {
        byte[] key = new byte[32];
        new SplittableRandom(seed).nextBytes(key);
        return key;
    }

    @Benchmark
    public void sealAndOpen() {
        Protection opener = ends.get(1);
        ends.get(0).seal(datagram, SessionHeader.BYTES, bytes, counter);
        if (!opener.open(datagram, SessionHeader.BYTES, bytes + opener.tagBytes(), counter++)) {
            throw new IllegalStateException("not authentic");
        }
    }
}
