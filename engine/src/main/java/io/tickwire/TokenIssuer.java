package io.tickwire;

import io.tickwire.internal.security.keys.Ed25519;
import io.tickwire.internal.security.keys.KeyFile;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.TextForm;
import io.tickwire.internal.security.token.SignedToken;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Random;
import java.util.UUID;
import java.util.random.RandomGenerator;

/**
 * A matchmaker's signing key, which mints tickets. Servers list its {@link #publicKey()} in
 * {@link Security#TOKEN_ISSUERS}. Any thread may use it.
 *
 * <p>The file methods throw {@link UncheckedIOException}, and bad text gives {@link IllegalArgumentException}.
 */
public final class TokenIssuer {
    private final byte[] secret;
    private final Public publicKey;
    private final RandomGenerator tokenIds;

    private TokenIssuer(byte[] secret, RandomGenerator tokenIds) {
        this.secret = secret;
        this.publicKey = new Public(Ed25519.publicKey(secret));
        this.tokenIds = tokenIds;
    }

    /** Returns an issuer with a new random key. */
    public static TokenIssuer generate() {
        SecureRandom random = new SecureRandom();
        return new TokenIssuer(Secrets.random(random), random);
    }

    /** Returns an issuer whose key and tickets follow from a seed, for simulations and tests. Anyone can forge them. */
    public static TokenIssuer insecureFromSeed(long seed) {
        return new TokenIssuer(Secrets.fromSeed("issuer", seed), new Random(seed));
    }

    /** Reads the text that {@link #encode()} gives. */
    public static TokenIssuer parse(String text) {
        return new TokenIssuer(TextForm.ISSUER_SECRET.decodeKey(text), new SecureRandom());
    }

    /** Reads a file that {@link #save} wrote. */
    public static TokenIssuer load(Path file) {
        return KeyFile.load(file, TokenIssuer::parse);
    }

    /** Reads a key file, first saving a new key in it if it does not exist. A damaged file is never replaced. */
    public static TokenIssuer loadOrCreate(Path file) {
        return KeyFile.loadOrCreate(file, TokenIssuer::parse, () -> generate().save(file));
    }

    /** Writes a new file that only its owner can read. Fails if the file exists. */
    public void save(Path file) {
        KeyFile.save(file, encode(), publicKey.toString());
    }

    /** Returns the private key as one line of text, for a store of secrets. */
    public String encode() {
        return TextForm.ISSUER_SECRET.encode(secret);
    }

    /** Returns the half that servers are given. */
    public Public publicKey() {
        return publicKey;
    }

    /**
     * Signs a token and returns a ticket that is good for one join. Whoever holds the ticket can join as the player, so
     * hand it over on a private channel.
     */
    public Ticket issue(InetSocketAddress address, Key.Public serverKey, Token token) {
        UUID id = new UUID(tokenIds.nextLong(), tokenIds.nextLong());
        return Ticket.pinned(address, serverKey).withToken(new SignedToken(id, token).sign(secret, publicKey.bytes()));
    }

    /** Shows only the public half. */
    @Override
    public String toString() {
        return "TokenIssuer[" + publicKey + "]";
    }

    /** An issuer's public Ed25519 key, which checks tokens and cannot sign them. Immutable. */
    public static final class Public extends PublicHalf {
        private Public(byte[] bytes) {
            super(TextForm.ISSUER_PUBLIC, bytes);
        }

        /** Reads the text that {@link #toString()} gives. */
        public static Public parse(String text) {
            return new Public(TextForm.ISSUER_PUBLIC.decodeKey(text));
        }
    }
}
