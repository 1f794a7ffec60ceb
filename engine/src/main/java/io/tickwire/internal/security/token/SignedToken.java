package io.tickwire.internal.security.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.Token;
import io.tickwire.codec.handshake.Fields;
import io.tickwire.internal.security.keys.Ed25519;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A connect token whose signature has been checked. The signature covers {@code "tickwire token"} and all before it.
 *
 * <pre>
 * | format = 1 (u8) | first 4 bytes of the issuer's key | id (16) | issued, expires (i64 epoch ms each) |
 * | player id | server name | data | (each a u16 length and bytes)  | Ed25519 signature (64) |
 * </pre>
 */
public record SignedToken(UUID id, Token token) {
    private static final byte FORMAT = 1;
    private static final byte[] DOMAIN = "tickwire token".getBytes(UTF_8);
    private static final int MAX_BYTES = 1024;

    public byte[] sign(byte[] issuerSecret, byte[] issuerPublic) {
        ByteBuffer out = ByteBuffer.allocate(MAX_BYTES)
                .put(FORMAT)
                .put(issuerPublic, 0, Integer.BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .putLong(token.issuedAt().toEpochMilli())
                .putLong(token.expiresAt().toEpochMilli());
        Fields.putText(out, token.playerId());
        Fields.putText(out, token.serverName());
        Fields.putBytes(out, token.data());
        return Fields.written(out.put(Ed25519.sign(issuerSecret, signedPart(out.array(), out.position()))));
    }

    /** Returns the token if one of the issuers signed it. Slow, so not for the agent. */
    public static Optional<SignedToken> verify(byte[] bytes, List<byte[]> issuerKeys) {
        int length = bytes.length - Ed25519.SIGNATURE_BYTES;
        if (length <= Integer.BYTES || bytes[0] != FORMAT) {
            return Optional.empty();
        }
        byte[] signature = Arrays.copyOfRange(bytes, length, bytes.length);
        return issuerKeys.stream()
                .filter(key -> Arrays.equals(key, 0, Integer.BYTES, bytes, 1, 1 + Integer.BYTES))
                .filter(key -> Ed25519.verify(key, signedPart(bytes, length), signature))
                .findFirst()
                .flatMap(key -> read(ByteBuffer.wrap(bytes, 0, length).position(1 + Integer.BYTES)));
    }

    private static Optional<SignedToken> read(ByteBuffer in) {
        try {
            UUID id = new UUID(in.getLong(), in.getLong());
            Instant issuedAt = Instant.ofEpochMilli(in.getLong());
            Duration lifetime = Duration.between(issuedAt, Instant.ofEpochMilli(in.getLong()));
            Token token = Token.of(Fields.getText(in), Fields.getText(in), issuedAt, lifetime);
            return Optional.of(new SignedToken(id, token.withData(Fields.getBytes(in))));
        } catch (BufferUnderflowException | IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }

    private static byte[] signedPart(byte[] bytes, int length) {
        return ByteBuffer.allocate(DOMAIN.length + length)
                .put(DOMAIN)
                .put(bytes, 0, length)
                .array();
    }
}
