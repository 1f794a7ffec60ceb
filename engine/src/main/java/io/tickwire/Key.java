package io.tickwire;

import io.tickwire.internal.security.keys.KeyFile;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.TextForm;
import io.tickwire.internal.security.keys.X25519;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;

/**
 * A server's private key. Clients pin its {@link #publicKey()}. Immutable; any thread may use it.
 *
 * <p>The file methods throw {@link UncheckedIOException}, and bad text gives {@link IllegalArgumentException}.
 */
public final class Key {
    private final byte[] secret;
    private final Public publicKey;

    private Key(byte[] secret) {
        this.secret = secret;
        this.publicKey = new Public(X25519.publicKey(secret));
    }

    /** Returns a new random key. */
    public static Key generate() {
        return new Key(Secrets.random(new SecureRandom()));
    }

    /** Returns the same key for the same seed, for simulations and tests. It protects nothing on a real network. */
    public static Key insecureFromSeed(long seed) {
        return new Key(Secrets.fromSeed("server", seed));
    }

    /** Reads the text that {@link #encode()} gives. */
    public static Key parse(String text) {
        return new Key(TextForm.SERVER_SECRET.decodeKey(text));
    }

    /** Reads a file that {@link #save} wrote. */
    public static Key load(Path file) {
        return KeyFile.load(file, Key::parse);
    }

    /** Reads a key file, first saving a new key in it if it does not exist. A damaged file is never replaced. */
    public static Key loadOrCreate(Path file) {
        return KeyFile.loadOrCreate(file, Key::parse, () -> generate().save(file));
    }

    /** Writes a new file that only its owner can read. Fails if the file exists. */
    public void save(Path file) {
        KeyFile.save(file, encode(), publicKey.toString());
    }

    /** Returns the private key as one line of text, for a store of secrets. */
    public String encode() {
        return TextForm.SERVER_SECRET.encode(secret);
    }

    /** Returns the half that clients are given. */
    public Public publicKey() {
        return publicKey;
    }

    /** Shows only the public half. */
    @Override
    public String toString() {
        return "Key[" + publicKey + "]";
    }

    /** A server's public X25519 key, which is no secret. Immutable. */
    public static final class Public extends PublicHalf {
        Public(byte[] bytes) {
            super(TextForm.SERVER_PUBLIC, bytes);
        }

        /** Reads the text that {@link #toString()} gives. */
        public static Public parse(String text) {
            return new Public(TextForm.SERVER_PUBLIC.decodeKey(text));
        }
    }
}
