package io.tickwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import io.tickwire.internal.support.Require;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a connect token: what a {@link TokenIssuer} signs and {@link JoinRequest#token()} shows. The player
 * can read them but not change them. Immutable.
 */
public final class Token {
    /** The most bytes of UTF-8 in a player id or a server name. */
    public static final int MAX_NAME_BYTES = 128;

    /** The most bytes of application data. */
    public static final int MAX_DATA_BYTES = 512;

    private final String playerId;
    private final String serverName;
    private final Instant issuedAt;
    private final Instant expiresAt;
    private final byte[] data;

    private Token(String playerId, String serverName, Instant issuedAt, Instant expiresAt, byte[] data) {
        this.playerId = playerId;
        this.serverName = serverName;
        this.issuedAt = issuedAt;
        this.expiresAt = expiresAt;
        this.data = data;
    }

    /**
     * Returns a token with no data.
     *
     * @param serverName the {@link Security#SERVER_NAME} of the one server that may take it
     * @param issuedAt {@link Instant#now()}, or the wall clock of a simulation
     * @param lifetime how long the player has to join, from a second to a day; a connection outlives its token
     */
    public static Token of(String playerId, String serverName, Instant issuedAt, Duration lifetime) {
        Require.between("playerId bytes", playerId.getBytes(UTF_8).length, 1, MAX_NAME_BYTES);
        Require.between("serverName bytes", serverName.getBytes(UTF_8).length, 1, MAX_NAME_BYTES);
        Require.between("token lifetime", lifetime, ofSeconds(1), Duration.ofDays(1));
        Instant from = issuedAt.truncatedTo(ChronoUnit.MILLIS);
        return new Token(playerId, serverName, from, from.plusMillis(lifetime.toMillis()), new byte[0]);
    }

    /** Returns a copy that carries application data, such as a team or a match id. */
    public Token withData(byte[] data) {
        Require.between("token data bytes", data.length, 0, MAX_DATA_BYTES);
        return new Token(playerId, serverName, issuedAt, expiresAt, data.clone());
    }

    /** Returns who the issuer says the player is. */
    public String playerId() {
        return playerId;
    }

    /** Returns the name of the server that the token is for. */
    public String serverName() {
        return serverName;
    }

    /** Returns when the token was made, by the issuer's clock, to the millisecond. */
    public Instant issuedAt() {
        return issuedAt;
    }

    /** Returns when the token runs out, by the issuer's clock. */
    public Instant expiresAt() {
        return expiresAt;
    }

    /** Returns a copy of the application data. */
    public byte[] data() {
        return data.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Token token
                && playerId.equals(token.playerId)
                && serverName.equals(token.serverName)
                && issuedAt.equals(token.issuedAt)
                && expiresAt.equals(token.expiresAt)
                && Arrays.equals(data, token.data);
    }

    @Override
    public int hashCode() {
        return Objects.hash(playerId, serverName, issuedAt, expiresAt, Arrays.hashCode(data));
    }

    @Override
    public String toString() {
        return "Token[" + playerId + " on " + serverName + " until " + expiresAt + "]";
    }
}
