package io.tickwire.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.southernstorm.noise.protocol.CipherState;
import com.southernstorm.noise.protocol.CipherStatePair;
import com.southernstorm.noise.protocol.HandshakeState;
import com.southernstorm.noise.protocol.Noise;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.X25519;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the state machine against noise-java's, which shares neither code nor primitives with it. */
class NoiseNkTest {
    private static final String NAME = "Noise_NK_25519_ChaChaPoly_SHA256";
    private static final byte[] PROLOGUE = "prologue".getBytes(UTF_8);
    private static final byte[] SERVER_SECRET = Secrets.fromSeed("server", 1);
    private static final byte[] SERVER_PUBLIC = X25519.publicKey(SERVER_SECRET);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 64, 1069})
    void ourClientTalksToTheirServer(int size) throws Exception {
        HandshakeState theirs = new HandshakeState(NAME, HandshakeState.RESPONDER);
        theirs.getLocalKeyPair().setPrivateKey(SERVER_SECRET, 0);
        start(theirs);
        NoiseNk ours = client(size);
        byte[] payload = bytes(size);

        assertThat(read(theirs, ours.write(payload))).isEqualTo(payload);
        assertThat(ours.read(write(theirs, payload))).isEqualTo(payload);
        CipherStatePair pair = theirs.split();
        assertSameKey(pair.getReceiver(), ours.split()[0]);
        assertSameKey(pair.getSender(), ours.split()[1]);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 64, 1069})
    void theirClientTalksToOurServer(int size) throws Exception {
        HandshakeState theirs = new HandshakeState(NAME, HandshakeState.INITIATOR);
        theirs.getRemotePublicKey().setPublicKey(SERVER_PUBLIC, 0);
        start(theirs);
        NoiseNk ours = server(PROLOGUE);
        byte[] payload = bytes(size);

        assertThat(ours.read(write(theirs, payload))).isEqualTo(payload);
        assertThat(read(theirs, ours.write(payload))).isEqualTo(payload);
        CipherStatePair pair = theirs.split();
        assertSameKey(pair.getSender(), ours.split()[0]);
        assertSameKey(pair.getReceiver(), ours.split()[1]);
    }

    @Test
    void aMessageIsBoundToItsPrologue() throws Exception {
        byte[] message = client(1).write(bytes(10));
        assertThatThrownBy(() -> server(bytes(8)).read(message)).isInstanceOf(GeneralSecurityException.class);
    }

    @Test
    void aKeyOfSmallOrderIsRefused() {
        NoiseNk client = NoiseNk.client(PROLOGUE, new byte[32], bytes(32));
        assertThatThrownBy(() -> client.write(bytes(1))).isInstanceOf(GeneralSecurityException.class);
    }

    @Test
    void aServerNeverSealsTwoAnswersUnderOneKey() throws Exception {
        NoiseNk server = server(PROLOGUE);
        server.read(client(1).write(bytes(1)));
        server.write(bytes(1));
        assertThatThrownBy(() -> server.write(bytes(2))).hasMessageContaining("reuse a nonce");
    }

    private static NoiseNk client(int seed) {
        return NoiseNk.client(PROLOGUE, SERVER_PUBLIC, Secrets.fromSeed("client", seed));
    }

    private static NoiseNk server(byte[] prologue) {
        return NoiseNk.server(prologue, SERVER_SECRET, SERVER_PUBLIC, Secrets.fromSeed("ephemeral", 2));
    }

    private static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    private static void start(HandshakeState state) {
        state.setPrologue(PROLOGUE, 0, PROLOGUE.length);
        state.start();
    }

    private static byte[] write(HandshakeState state, byte[] payload) throws Exception {
        byte[] out = new byte[2048];
        return Arrays.copyOf(out, state.writeMessage(out, 0, payload, 0, payload.length));
    }

    private static byte[] read(HandshakeState state, byte[] message) throws Exception {
        byte[] out = new byte[2048];
        return Arrays.copyOf(out, state.readMessage(message, 0, message.length, out, 0));
    }

    private static void assertSameKey(CipherState theirs, byte[] key) throws Exception {
        CipherState ours = Noise.createCipher("ChaChaPoly");
        ours.initializeKey(key, 0);
        byte[] expected = new byte[48];
        byte[] actual = new byte[48];
        theirs.encryptWithAd(null, expected, 0, expected, 0, 32);
        ours.encryptWithAd(null, actual, 0, actual, 0, 32);
        assertThat(actual).isEqualTo(expected);
    }
}
