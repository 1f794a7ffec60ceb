package io.tickwire.security;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.tickwire.Security.CipherCode;
import io.tickwire.Token;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.security.KeyExchange;
import io.tickwire.internal.security.NoiseNk;
import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.cipher.Suite;
import io.tickwire.internal.security.keys.Ed25519;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.X25519;
import io.tickwire.internal.security.token.SignedToken;
import java.lang.management.ManagementFactory;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinGarbageTest {
    /** The limits hold before the JIT compiler has removed any allocation, as for a server's first joins. */
    @ParameterizedTest
    @CsvSource({"false, 60000", "true, 140000"})
    void theServersCryptographyStaysWithinItsGarbageForAJoin(boolean withToken, long limitBytes)
            throws GeneralSecurityException {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Ciphers ciphers = Ciphers.open(CipherCode.JAVA, new DirectMemory(), (message, cause) -> {});
        byte[] prologue = new byte[36];
        byte[] secret = Secrets.fromSeed("server", 1);
        byte[] ephemeral = Secrets.fromSeed("server", 2);
        byte[] publicKey = X25519.publicKey(secret);
        byte[] issuerSecret = Secrets.fromSeed("issuer", 1);
        byte[] issuerKey = Ed25519.publicKey(issuerSecret);
        Token token = Token.of("ada", "eu1", Instant.EPOCH, Duration.ofSeconds(30));
        byte[] body = withToken ? new SignedToken(new UUID(1, 2), token).sign(issuerSecret, issuerKey) : new byte[60];
        byte[] join = NoiseNk.client(prologue, publicKey, Secrets.fromSeed("client", 1))
                .write(body);
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 5; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            KeyExchange server = NoiseNk.server(prologue, secret, publicKey, ephemeral);
            boolean verified =
                    SignedToken.verify(server.read(join), List.of(issuerKey)).isPresent();
            server.write(new byte[60]);
            server.protection(ciphers, Suite.CHACHA20_POLY1305);
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            assertThat(verified).isEqualTo(withToken);
        }
        assertThat(least).isLessThan(limitBytes);
    }
}
