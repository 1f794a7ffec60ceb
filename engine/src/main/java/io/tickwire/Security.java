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

    /** Which cipher code a client or server runs; {@link Endpoint#cipherCode()} tells the outcome. */
    public static final Setting<CipherCode> CIPHER_CODE = Define.any("cipherCode", CipherCode.AUTO);

    /**
     * Whether a client that asks with {@link Ticket#withAesGcm()} gets AES-GCM, which makes garbage at an end that runs
     * {@link CipherCode#JAVA}. Two ends that both have AES-GCM fast and free of garbage use it unasked, whatever this
     * says.
     */
    public static final Setting<Boolean> ALLOW_AES_GCM = Define.any("allowAesGcm", false);

    /** Whether this end keeps to ChaCha20-Poly1305, even where both ends would choose AES-GCM. */
    public static final Setting<Boolean> CHACHA_ONLY = Define.any("chachaOnly", false);

    /**
     * The keys whose tokens the server takes; list the old and the new one during a rotation. With any listed, the
     * server needs a {@link #SERVER_NAME}, and a client needs a token unless {@link #ALLOW_GUESTS} is set.
     */
    public static final Setting<List<TokenIssuer.Public>> TOKEN_ISSUERS = Define.any("tokenIssuers", List.of());

    /** The name that tokens for this server carry. No two running servers may share one. */
    public static final Setting<String> SERVER_NAME = Define.any("serverName", "");

    /** Whether a server with {@link #TOKEN_ISSUERS} also passes clients without a token to {@link Handler#onJoin}. */
    public static final Setting<Boolean> ALLOW_GUESTS = Define.any("allowGuests", false);

    /** How far an issuer's clock may be from the server's, either way. */
    public static final Setting<Duration> CLOCK_SKEW =
            Define.range("clockSkew", ofSeconds(5), Duration.ZERO, Duration.ofHours(1));

    /**
     * A file in which the server remembers spent tokens across restarts, and which it locks. Without one it stays safe
     * by the clock: it refuses tokens dated before its start, and makes a client whose token is dated ahead wait for
     * that moment.
     */
    public static final Setting<Optional<Path>> SPENT_TOKENS_FILE = Define.any("spentTokensFile", Optional.empty());

    /**
     * The most connections with one player id in their tokens. When a further join is accepted, the oldest ends as
     * {@link CloseReason.Cause#REPLACED}, and its {@link Handler#onClose} comes before the new one opens.
     */
    public static final Setting<Integer> MAX_CONNECTIONS_PER_PLAYER =
            Define.range("maxConnectionsPerPlayer", 1, 1, 1 << 20);

    /** The most connections from one address; further clients there are refused as "server full". */
    public static final Setting<Integer> MAX_CONNECTIONS_PER_ADDRESS =
            Define.range("maxConnectionsPerAddress", 2048, 1, 1 << 20);

    /** The most handshakes in key agreement or waiting for {@link Handler#onJoin}. Further clients keep trying. */
    public static final Setting<Integer> MAX_HANDSHAKES = Define.range("maxHandshakes", 4096, 1, 1 << 20);

    /** The share of {@link #MAX_HANDSHAKES} that one address may take. */
    public static final Setting<Integer> MAX_HANDSHAKES_PER_ADDRESS =
            Define.range("maxHandshakesPerAddress", 512, 1, 1 << 20);

    private Security() {}
}
