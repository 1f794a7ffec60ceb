package io.tickwire.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.southernstorm.noise.protocol.CipherState;
import com.southernstorm.noise.protocol.HandshakeState;
import com.southernstorm.noise.protocol.Noise;
import io.tickwire.Endpoint;
import io.tickwire.Security;
import io.tickwire.Ticket;
import io.tickwire.codec.handshake.AnswerBody;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.codec.handshake.Greeting;
import io.tickwire.codec.handshake.JoinBody;
import io.tickwire.internal.security.keys.Secrets;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds docs/wire-handshake.md to its word. */
class WireFormatTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final long NONCE = 0x0102030405060708L;

    private final World world = World.started();
    private final byte[] welcome = new byte[54];

    private static byte[] example(String name) throws IOException {
        String page = Files.readString(Path.of("../docs/wire-handshake.md")).replace("\r", "");
        int start = page.indexOf("```" + name + "\n") + name.length() + 4;
        return HEX.parseHex(page.substring(start, page.indexOf("```", start)).replaceAll("#.*|\\s", ""));
    }

    private byte[] exchange(byte[] packet) {
        world.stranger.received().clear();
        world.stranger.send(world.address, packet);
        world.sim.runUntil(() -> !world.stranger.received().isEmpty(), ofSeconds(1));
        return world.stranger.received().get(0).toBytes();
    }

    /** Joins with this payload, and leaves the answer's in {@link #welcome}. */
    private HandshakeState join(byte[] body) throws Exception {
        byte[] cookie = exchange(example("hello"));
        assertThat(cookie).hasSize(83).startsWith(HEX.parseHex("f101010203040506070804b0"));
        HandshakeState noise = new HandshakeState("Noise_NK_25519_ChaChaPoly_SHA256", HandshakeState.INITIATOR);
        noise.getRemotePublicKey().setPublicKey(cookie, 47);
        byte[] join = Arrays.copyOf(cookie, 36 + 32 + body.length + 16 + 4);
        join[0] = (byte) 0xF2;
        noise.setPrologue(join, 0, 36);
        noise.start();
        noise.writeMessage(join, 36, body, 0, body.length);

        byte[] answer = exchange(World.checksummed(join));
        assertThat(noise.readMessage(answer, 10, answer.length - 14, welcome, 0))
                .isEqualTo(54);
        return noise;
    }

    @ParameterizedTest
    @CsvSource({"false, 0, 0", "false, 1, 0", "true, 0, 0", "true, 1, 1"})
    void aesGcmNeedsBothEnds(boolean allowed, byte asked, byte granted) throws Exception {
        world.start(builder -> builder.key(World.KEY).set(Security.ALLOW_AES_GCM, allowed));
        byte[] body = example("join-body");
        body[24] = asked;
        join(body);
        assertThat(welcome[21]).isEqualTo(granted);
        world.assertTalks(world.join(asked == 1 ? world.pinned().withAesGcm() : world.pinned()));
    }

    @ParameterizedTest
    @CsvSource({
        "JAVA, , 128, 0",
        "LIBCRYPTO, , 128, 128",
        "LIBCRYPTO, , 0, 0",
        "LIBCRYPTO, , 1, 0",
        "LIBCRYPTO, false, 129, 128",
        "LIBCRYPTO, true, 0, 0",
        "LIBCRYPTO, true, 1, 1"
    })
    void aesGcmComesUnaskedOnlyIfBothEndsHaveItFast(
            Security.CipherCode code, @Nullable Boolean allowed, int offered, int granted) throws Exception {
        assumeTrue(code == Security.CipherCode.JAVA || CipherChoiceTest.hasFastAesGcm());
        world.start(builder -> (allowed == null ? builder : builder.set(Security.ALLOW_AES_GCM, allowed))
                .key(World.KEY)
                .set(Security.CIPHER_CODE, code));
        byte[] body = example("join-body");
        body[24] = (byte) offered;
        join(body);
        assertThat(welcome[21]).isEqualTo((byte) granted);
    }

    /** This client uses none of Tickwire's code: only the page's bytes and another library's Noise. */
    @Test
    void aClientWrittenFromThePageJoinsAndIsHeard() throws Exception {
        HandshakeState noise = join(example("join-body"));
        assertThat(welcome[0]).isZero();
        assertThat(world.server.requests.get(0).payload()).isEqualTo("hi".getBytes(UTF_8));

        byte[] epochKey = new byte[48];
        noise.split().getSender().encryptWithAd(null, epochKey, 0, epochKey, 0, 32);
        CipherState cipher = Noise.createCipher("ChaChaPoly");
        cipher.initializeKey(epochKey, 0);
        byte[] header =
                ByteBuffer.allocate(8).put((byte) 0xC0).put(welcome, 1, 4).array();
        byte[] datagram = Arrays.copyOf(header, 8 + 1 + 16);
        datagram[8] = (byte) 0xFF;
        cipher.encryptWithAd(header, datagram, 8, datagram, 8, 1);
        world.stranger.send(world.address, datagram);
        world.sim.runFor(World.RTT);
        assertThat(world.server.counter("dropped_unauthentic")).isZero();
        assertThat(world.server.counter("dropped_malformed"))
                .as("opened, and found to hold no frame")
                .isOne();
    }

    /** Returns the payload of a plaintext server's answer to a join with this payload. */
    private AnswerBody answerTo(byte[] body) throws IOException {
        world.start(Endpoint.Builder::plaintext);
        byte[] join = Arrays.copyOf(exchange(example("hello")), 36 + body.length + 4);
        join[0] = (byte) 0xF2;
        System.arraycopy(body, 0, join, 36, body.length);
        byte[] answer = exchange(World.checksummed(join));
        return AnswerBody.decode(Arrays.copyOfRange(answer, 10, answer.length - 4));
    }

    @ParameterizedTest
    @CsvSource({"4, maxMessageBytes", "8, windowBlocks", "12, idleTimeout"})
    void termsOutOfRangeAreRefusedByName(int offset, String name) throws IOException {
        byte[] body = example("join-body");
        body[offset] = (byte) 0x80;
        assertThat(answerTo(body))
                .isInstanceOfSatisfying(
                        AnswerBody.Refusal.class,
                        refusal -> assertThat(refusal.text()).contains(name));
    }

    @Test
    void theExamplesAreWhatTheCodeWrites() throws IOException {
        assertThat(example("hello")).isEqualTo(World.hello(NONCE));
        byte[] digest = Arrays.copyOf(Secrets.hash(example("protocol")), 16);
        Greeting greeting = new Greeting(42, 1 << 20, 4096, ofSeconds(10).toNanos());
        assertThat(example("join-body"))
                .isEqualTo(
                        new JoinBody(greeting, 50_000, new Capabilities(0), digest, new byte[0], "hi".getBytes(UTF_8))
                                .encode());
        assertThat(example("welcome"))
                .isEqualTo(new AnswerBody.Welcome(greeting, new Capabilities(0), NONCE, 7, new byte[16]).encode());
        assertThat(example("refusal")).isEqualTo(new AnswerBody.Refusal(1, "banned", new byte[0]).encode());
        assertThat(Ticket.parse("tw1-ticket-AQAJYS5leGFtcGxlHmEAAFPHpaE").address())
                .isEqualTo(InetSocketAddress.createUnresolved("a.example", 7777));
    }
}
