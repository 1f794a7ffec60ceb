package io.tickwire.internal.security;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.cipher.Encrypted;
import io.tickwire.internal.security.cipher.Protection;
import io.tickwire.internal.security.cipher.Suite;
import io.tickwire.internal.security.keys.TextForm;
import io.tickwire.internal.security.keys.X25519;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import org.jspecify.annotations.Nullable;

/**
 * Noise_NK_25519_ChaChaPoly_SHA256. It is spelled out here because the server must finish all key agreement off the
 * agent before it knows its answer, and a client must survive a forged answer.
 *
 * <pre>
 * &lt;- s
 * ...
 * -&gt; e, es
 * &lt;- e, ee
 * </pre>
 */
public abstract sealed class NoiseNk implements KeyExchange {
    final byte[] ephemeral;
    NoiseState state;

    private NoiseNk(byte[] prologue, byte[] serverPublic, byte[] ephemeral) {
        this.ephemeral = ephemeral;
        this.state = NoiseState.start().mixHash(prologue).mixHash(serverPublic);
    }

    public static NoiseNk client(byte[] prologue, byte[] serverPublic, byte[] ephemeral) {
        return new Client(prologue, serverPublic, ephemeral);
    }

    public static NoiseNk server(byte[] prologue, byte[] serverSecret, byte[] serverPublic, byte[] ephemeral) {
        return new Server(prologue, serverSecret, serverPublic, ephemeral);
    }

    @Override
    public Protection protection(Ciphers ciphers, Suite suite) {
        byte[][] secrets = split();
        int mine = this instanceof Client ? 0 : 1;
        return new Encrypted(ciphers.aead(suite), ciphers, secrets[mine], secrets[1 - mine]);
    }

    /** Returns the secrets for the client's and the server's datagrams. */
    byte[][] split() {
        return state.split();
    }

    byte[] finishMessage(byte[] ephemeralPublic, byte[] payload) {
        byte[] sealed = state.encrypt(payload);
        state = state.mixHash(sealed);
        return ByteBuffer.allocate(ephemeralPublic.length + sealed.length)
                .put(ephemeralPublic)
                .put(sealed)
                .array();
    }

    byte[] readMessage(byte[] secret, byte[] message) throws GeneralSecurityException {
        if (message.length < TextForm.KEY_BYTES + Protection.MAX_TAG_BYTES) {
            throw new AEADBadTagException("too short");
        }
        byte[] theirs = ephemeralOf(message);
        byte[] sealed = Arrays.copyOfRange(message, theirs.length, message.length);
        NoiseState next = state.mixHash(theirs).mixKey(X25519.agree(secret, theirs));
        byte[] payload = next.decrypt(sealed);
        state = next.mixHash(sealed);
        return payload;
    }

    private static byte[] ephemeralOf(byte[] message) {
        return Arrays.copyOf(message, TextForm.KEY_BYTES);
    }

    private static final class Client extends NoiseNk {
        private final byte[] serverPublic;

        Client(byte[] prologue, byte[] serverPublic, byte[] ephemeral) {
            super(prologue, serverPublic, ephemeral);
            this.serverPublic = serverPublic;
        }

        @Override
        public byte[] write(byte[] payload) throws GeneralSecurityException {
            byte[] mine = X25519.publicKey(ephemeral);
            state = state.mixHash(mine).mixKey(X25519.agree(ephemeral, serverPublic));
            return finishMessage(mine, payload);
        }

        @Override
        public byte[] read(byte[] message) throws GeneralSecurityException {
            return readMessage(ephemeral, message);
        }
    }

    private static final class Server extends NoiseNk {
        private final byte[] serverSecret;
        private byte @Nullable [] unsentEphemeral;

        Server(byte[] prologue, byte[] serverSecret, byte[] serverPublic, byte[] ephemeral) {
            super(prologue, serverPublic, ephemeral);
            this.serverSecret = serverSecret;
        }

        @Override
        public byte[] read(byte[] message) throws GeneralSecurityException {
            byte[] payload = readMessage(serverSecret, message);
            byte[] mine = X25519.publicKey(ephemeral);
            state = state.mixHash(mine).mixKey(X25519.agree(ephemeral, NoiseNk.ephemeralOf(message)));
            unsentEphemeral = mine;
            return payload;
        }

        @Override
        public byte[] write(byte[] payload) throws GeneralSecurityException {
            byte[] mine = requireNonNull(unsentEphemeral, "a second answer would reuse a nonce");
            unsentEphemeral = null;
            return finishMessage(mine, payload);
        }
    }
}
