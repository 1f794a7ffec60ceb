package io.tickwire;

import io.tickwire.internal.security.keys.KeyFile;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.TextForm;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;

/**
 * The secret that one server shares with its gateway. Whoever has it can take the server's place at the gateway, and
 * tell the server any address for a player. It is no game key, and opens no message. Immutable.
 *
 * <p>The file methods throw {@link UncheckedIOException}, and bad text gives {@link IllegalArgumentException}.
 */
public final class TunnelKey {
    private final byte[] secret;

    private TunnelKey(byte[] secret) {
        this.secret = secret;
    }

    /** Returns a new random key. */
    public static TunnelKey generate() {
        return new TunnelKey(Secrets.random(new SecureRandom()));
    }

    /** Reads the text that {@link #encode()} gives. */
    public static TunnelKey parse(String text) {
        return new TunnelKey(TextForm.TUNNEL_SECRET.decodeKey(text));
    }

    /** Reads a file that {@link #save} wrote. */
    public static TunnelKey load(Path file) {
        return KeyFile.load(file, TunnelKey::parse);
    }

    /** Writes a new file that only its owner can read. Fails if the file exists. */
    public void save(Path file) {
        KeyFile.saveNoted(file, encode(), "A server and its gateway each need a copy.");
    }

    /** Returns the key as one line of text, for a store of secrets. */
    public String encode() {
        return TextForm.TUNNEL_SECRET.encode(secret);
    }

    /** Shows nothing of the key. */
    @Override
    public String toString() {
        return "TunnelKey";
    }
}
