package io.tickwire.internal.security.cipher;

import io.tickwire.Limits;
import io.tickwire.Security.CipherCode;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.support.Foreign;
import io.tickwire.internal.support.Log;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.CRC32C;
import org.agrona.DirectBuffer;

/**
 * The ciphers and scratch space that all connections of an endpoint share, so that each holds only keys. For the agent
 * alone.
 */
public final class Ciphers {
    /** The largest value of {@link Limits#DATAGRAM_BYTES}. */
    public static final int MAX_DATAGRAM_BYTES = 8972;

    /** The slack lets a cipher run on to the end of its block. */
    private final byte[] bytes = new byte[MAX_DATAGRAM_BYTES + ChaChaPoly.BLOCK_BYTES];

    final ChaChaPoly chaChaPoly = new ChaChaPoly(bytes);

    private final Map<Suite, LibcryptoAead> library = new EnumMap<>(Suite.class);
    private final CRC32C crc = new CRC32C();

    /** Runs the Java ciphers. */
    Ciphers() {}

    /** Runs those of libcrypto's ciphers that have no fault. The memory must stay open until this is closed. */
    Ciphers(DirectMemory memory, Set<Suite> faulty) {
        for (Suite suite : Suite.values()) {
            if (!faulty.contains(suite)) {
                library.put(suite, new LibcryptoAead(suite, memory));
            }
        }
    }

    /**
     * Chooses the cipher code.
     *
     * @throws IllegalArgumentException if libcrypto is demanded and cannot be used
     */
    public static Ciphers open(CipherCode wanted, DirectMemory memory, Log log) {
        if (wanted == CipherCode.JAVA) {
            return new Ciphers();
        }
        Optional<String> missingRequirement = Foreign.missingRequirement();
        if (missingRequirement.isPresent()) {
            if (wanted == CipherCode.AUTO) {
                return new Ciphers();
            }
            throw new IllegalArgumentException("cipherCode=LIBCRYPTO needs " + missingRequirement.get());
        }
        Ciphers ciphers = new Ciphers(memory, LibcryptoCheck.FAULTS.keySet());
        String faults = String.join(", and ", new LinkedHashSet<>(LibcryptoCheck.FAULTS.values()));
        if (wanted == CipherCode.LIBCRYPTO && ciphers.code() != wanted) {
            throw new IllegalArgumentException("cipherCode=LIBCRYPTO does not work here: " + faults);
        }
        if (!faults.isEmpty()) {
            log.warn("slower Java code runs the ciphers that libcrypto 3 cannot: " + faults, null);
        }
        return ciphers;
    }

    /** Returns the code in use. Any thread may call. */
    public CipherCode code() {
        return library.isEmpty() ? CipherCode.JAVA : CipherCode.LIBCRYPTO;
    }

    /** Tells whether AES-GCM is the faster cipher here and makes no garbage. Any thread may call. */
    public boolean hasFastAesGcm() {
        return library.containsKey(Suite.AES_GCM) && LibcryptoCheck.FAST_AES;
    }

    /** Returns a cipher for one connection. */
    public Aead aead(Suite suite) {
        Aead shared = library.get(suite);
        if (shared != null) {
            return shared;
        }
        return suite == Suite.AES_GCM ? new AesGcm(bytes) : chaChaPoly;
    }

    /** Returns the CRC32C of a datagram's first bytes. */
    public int checksum(DirectBuffer datagram, int length) {
        datagram.getBytes(0, bytes, 0, length);
        crc.reset();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    /** Frees the native memory, once the last datagram is sealed, on the thread that sealed it. */
    public void close() {
        library.values().forEach(LibcryptoAead::close);
    }
}
