package io.tickwire;

import static java.time.Duration.ofSeconds;

import io.tickwire.internal.support.Define;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The settings for encryption, and a server's for tokens and the limits on joining. For those limits an address is an
 * IPv4 address or an IPv6 /64, and loopback has no limit of its own.
 */
public final class Security {
    /** The code that seals and opens datagrams. Each talks to the other. */
    public enum CipherCode {
        /** {@link #LIBCRYPTO} where it works and native access is enabled, and otherwise {@link #JAVA}. */
        AUTO,
        /** Plain Java, which runs everywhere. */
        JAVA,
        /** The system's OpenSSL 3, which is several times as fast. It needs Linux and JDK 22 or later. */
        LIBCRYPTO
    }

    /**
     * Which cipher code a client or server runs: {@code JAVA} or {@code LIBCRYPTO}. {@link Endpoint#cipherCode()} tells
     * the outcome. Forcing one that cannot work throws at start-up. See docs/security.md#ciphers.
     */
    public static final Setting<CipherCode> CIPHER_CODE = Define.any("cipherCode", CipherCode.AUTO);

    /**
     * Whether a client that asks with {@link Ticket#withAesGcm()} gets AES-GCM, which makes garbage at an end that runs
     * the Java ciphers. Two ends that both have fast AES-GCM from libcrypto use it unasked, whatever this says.
     */
    public static final Setting<Boolean> ALLOW_AES_GCM = Define.any("allowAesGcm", false);

    /** Whether this client or server keeps to ChaCha20-Poly1305, even where both ends would choose AES-GCM. */
    public static final Setting<Boolean> CHACHA_ONLY = Define.any("chachaOnly", false);

    /**
     * The public keys whose tokens the server takes; any other token gets {@code TOKEN_FORGED}. List the old and the
     * new one during a rotation. With any listed, the server needs a key and a {@code serverName}.
     */
    public static final Setting<List<TokenIssuer.Public>> TOKEN_ISSUERS = Define.any("tokenIssuers", List.of());

    /**
     * The name that tokens for this server carry; any other token gets {@code TOKEN_WRONG_SERVER}. No two running
     * servers may share one.
     */
    public static final Setting<String> SERVER_NAME = Define.any("serverName", "");

    /**
     * Whether a server with {@code tokenIssuers} also passes clients without a token to {@code onJoin}. If not, they
     * get {@code TOKEN_REQUIRED}.
     */
    public static final Setting<Boolean> ALLOW_GUESTS = Define.any("allowGuests", false);

    /** How far an issuer's clock may be from the server's, either way. Beyond it a token gets {@code TOKEN_EXPIRED}. */
    public static final Setting<Duration> CLOCK_SKEW =
            Define.range("clockSkew", ofSeconds(5), Duration.ZERO, Duration.ofHours(1));

    /**
     * A file in which the server remembers spent tokens across restarts, and which it locks. Without one it refuses
     * tokens dated before its start, and makes a client whose token is dated ahead wait for that moment. See
     * docs/security.md#restarts-and-clock-skew.
     */
    public static final Setting<Optional<Path>> SPENT_TOKENS_FILE = Define.any("spentTokensFile", Optional.empty());

    /**
     * The most connections with one player id in their tokens. When a further join is accepted, the oldest ends as
     * {@link CloseReason.Cause#REPLACED}, and its {@link Handler#onClose} comes before the new one opens.
     */
    public static final Setting<Integer> MAX_CONNECTIONS_PER_PLAYER =
            Define.range("maxConnectionsPerPlayer", 1, 1, 1 << 20);

    /** The same as {@code maxConnections}, for one address. */
    public static final Setting<Integer> MAX_CONNECTIONS_PER_ADDRESS =
            Define.range("maxConnectionsPerAddress", 2048, 1, 1 << 20);

    /**
     * The most joins in key agreement or waiting for {@code onJoin}. Further ones are dropped, and their clients keep
     * trying.
     */
    public static final Setting<Integer> MAX_HANDSHAKES = Define.range("maxHandshakes", 4096, 1, 1 << 20);

    /** The same as {@code maxHandshakes}, for one address. */
    public static final Setting<Integer> MAX_HANDSHAKES_PER_ADDRESS =
            Define.range("maxHandshakesPerAddress", 512, 1, 1 << 20);

    private Security() {}
}
