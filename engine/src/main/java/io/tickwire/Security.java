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
        /** {@link #LIBCRYPTO} where it works and the JVM allows native calls, and otherwise {@link #JAVA}. */
        AUTO,
        /** Plain Java, which runs everywhere. */
        JAVA,
        /** The system's OpenSSL 3, which is several times as fast. It needs Linux and JDK 21 or later. */
        LIBCRYPTO
    }

    /**
     * Which cipher implementation to use: {@code JAVA} or {@code LIBCRYPTO}. Forcing one that cannot work throws at
     * start-up. See docs/security.md#ciphers.
     *
     * <p>{@link Endpoint#cipherCode()} tells which one is in use.
     */
    public static final Setting<CipherCode> CIPHER_CODE = Define.any("cipherCode", CipherCode.AUTO);

    /**
     * Whether a client that asks with {@link Ticket#withAesGcm()} gets AES-GCM, which makes garbage without libcrypto.
     *
     * <p>Two ends that both have fast AES-GCM from libcrypto use it unasked, whatever this says.
     */
    public static final Setting<Boolean> ALLOW_AES_GCM = Define.any("allowAesGcm", false);

    /** Whether to use ChaCha20-Poly1305 even where both ends would choose AES-GCM. */
    public static final Setting<Boolean> CHACHA_ONLY = Define.any("chachaOnly", false);

    /**
     * The public keys whose tokens the server accepts. Any other token gets {@code TOKEN_FORGED}.
     *
     * <p>List the old and the new key during a rotation. With any listed, the server needs a key and a
     * {@code serverName}.
     */
    public static final Setting<List<TokenIssuer.Public>> TOKEN_ISSUERS = Define.any("tokenIssuers", List.of());

    /**
     * The name that tokens for this server must carry, or they get {@code TOKEN_WRONG_SERVER}. No two running servers
     * may share a name.
     */
    public static final Setting<String> SERVER_NAME = Define.any("serverName", "");

    /**
     * Whether a server with {@code tokenIssuers} passes clients without a token to {@code onJoin}. If not, they get
     * {@code TOKEN_REQUIRED}.
     */
    public static final Setting<Boolean> ALLOW_GUESTS = Define.any("allowGuests", false);

    /** How far an issuer's clock may differ from the server's. Beyond that, a token gets {@code TOKEN_EXPIRED}. */
    public static final Setting<Duration> CLOCK_SKEW =
            Define.range("clockSkew", ofSeconds(5), Duration.ZERO, Duration.ofHours(1));

    /**
     * A file in which the server remembers used tokens across restarts. Without one, it refuses tokens issued before
     * its start.
     *
     * <p>The server locks the file. Without one, a client whose token is dated ahead has to wait for that moment. See
     * docs/security.md#restarts-and-clock-skew.
     */
    public static final Setting<Optional<Path>> SPENT_TOKENS_FILE = Define.any("spentTokensFile", Optional.empty());

    /**
     * The most connections whose tokens have the same player id. Accepting another ends the oldest as
     * {@link CloseReason.Cause#REPLACED}.
     *
     * <p>Its {@link Handler#onClose} comes before the new connection opens.
     */
    public static final Setting<Integer> MAX_CONNECTIONS_PER_PLAYER =
            Define.range("maxConnectionsPerPlayer", 1, 1, 1 << 20);

    /** The same as {@code maxConnections}, for one address. */
    public static final Setting<Integer> MAX_CONNECTIONS_PER_ADDRESS =
            Define.range("maxConnectionsPerAddress", 2048, 1, 1 << 20);

    /**
     * The most joins that are in key agreement or await {@code onJoin}. Further joins are dropped, and their clients
     * retry.
     */
    public static final Setting<Integer> MAX_HANDSHAKES = Define.range("maxHandshakes", 4096, 1, 1 << 20);

    /** The same as {@code maxHandshakes}, for one address. */
    public static final Setting<Integer> MAX_HANDSHAKES_PER_ADDRESS =
            Define.range("maxHandshakesPerAddress", 512, 1, 1 << 20);

    private Security() {}
}
