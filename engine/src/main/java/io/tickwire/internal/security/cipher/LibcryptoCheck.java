package io.tickwire.internal.security.cipher;

import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.security.keys.Secrets;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;

/** Finds out, once for the JVM, which ciphers libcrypto has that give the same bytes as the Java ones. */
final class LibcryptoCheck {
    private static final int HEADER_BYTES = 8;

    /** The library has separate code for short, middling and long inputs. */
    private static final int[] BODY_BYTES = {1, 100, 300, 1448};

    /** What is wrong with each cipher that cannot be used. Reading this makes native calls. */
    static final Map<Suite, String> FAULTS = findFaults();

    static final boolean FAST_AES =
            !FAULTS.containsKey(Suite.AES_GCM) && Libcrypto.hasAesInstructions(Libcrypto.cpuInfo());

    private LibcryptoCheck() {}

    private static Map<Suite, String> findFaults() {
        Map<Suite, String> faults = new EnumMap<>(Suite.class);
        Ciphers java = new Ciphers();
        for (Suite suite : Suite.values()) {
            try (LibcryptoAead library = new LibcryptoAead(suite, new DirectMemory())) {
                if (!agree(library, java.aead(suite))) {
                    faults.put(suite, "its " + suite.libcryptoName + " gives wrong answers");
                }
            } catch (RuntimeException e) {
                faults.put(suite, String.valueOf(e.getMessage()));
            } catch (LinkageError noLibrary) {
                Stream.of(Suite.values()).forEach(any -> faults.put(any, String.valueOf(noLibrary.getMessage())));
                break;
            }
        }
        return faults;
    }

    /** Tells whether a cipher seals as the reference does, opens what that sealed, and refuses it once changed. */
    static boolean agree(Aead tried, Aead reference) {
        SplittableRandom random = new SplittableRandom(1);
        for (int bodyBytes : BODY_BYTES) {
            byte[] key = Secrets.random(random);
            int end = HEADER_BYTES + bodyBytes;
            byte[] plain = new byte[end + Aead.TAG_BYTES];
            random.nextBytes(plain);
            // The second datagram runs on the key that the first one left.
            for (int datagram = 0; datagram < 2; datagram++) {
                long nonce = random.nextLong();
                UnsafeBuffer expected = new UnsafeBuffer(plain.clone());
                UnsafeBuffer actual = new UnsafeBuffer(plain.clone());
                reference.seal(key, nonce, expected, HEADER_BYTES, end);
                tried.seal(key, nonce, actual, HEADER_BYTES, end);
                boolean sealsAlike = actual.equals(expected);
                expected.putByte(end - 1, (byte) (expected.getByte(end - 1) ^ 1));
                if (!sealsAlike
                        || tried.open(key, nonce, expected, HEADER_BYTES, end)
                        || !tried.open(key, nonce, actual, HEADER_BYTES, end)
                        || !ByteBuffer.wrap(actual.byteArray(), 0, end).equals(ByteBuffer.wrap(plain, 0, end))) {
                    return false;
                }
            }
        }
        return true;
    }
}
