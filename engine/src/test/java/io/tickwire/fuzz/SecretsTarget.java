package io.tickwire.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Key;
import io.tickwire.Ticket;
import io.tickwire.TokenIssuer;
import io.tickwire.codec.handshake.Fields;
import io.tickwire.internal.security.keys.Ed25519;
import io.tickwire.internal.security.keys.TextForm;
import io.tickwire.internal.security.token.SignedToken;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The readers of keys, tickets and tokens. Bad text may give an IllegalArgumentException and nothing else. */
final class SecretsTarget {
    private static final byte[] ISSUER_SECRET = new byte[TextForm.KEY_BYTES];
    private static final byte[] ISSUER_PUBLIC = Ed25519.publicKey(ISSUER_SECRET);
    private static final List<Function<String, Object>> PARSERS =
            List.of(Key::parse, Key.Public::parse, TokenIssuer::parse, TokenIssuer.Public::parse, Ticket::parse);

    private SecretsTarget() {}

    static void run(byte[] input) {
        Tape tape = new Tape(input);
        int choice = tape.u8() % 8;
        byte[] bytes = tape.rest();
        switch (choice) {
            case 0, 1, 2, 3, 4 -> parse(PARSERS.get(choice), TextForm.values()[choice].encode(bytes));
            case 5 -> PARSERS.forEach(parser -> parse(parser, new String(bytes, UTF_8)));
            case 6 ->
                assertThat(SignedToken.verify(bytes, List.of(ISSUER_PUBLIC))).isEmpty();
            default -> readSigned(bytes);
        }
    }

    private static void parse(Function<String, Object> parser, String text) {
        Object parsed;
        try {
            parsed = parser.apply(text);
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal.getMessage()).isNotBlank();
            return;
        }
        if (parsed instanceof Ticket ticket) {
            assertThat(Ticket.parse(ticket.encode()).encode()).isEqualTo(ticket.encode());
        }
    }

    /** Signs the fields as a faulty issuer would, so that they are read. */
    private static void readSigned(byte[] fields) {
        byte[] domain = "tickwire token".getBytes(UTF_8);
        ByteBuffer out = ByteBuffer.allocate(domain.length + 5 + fields.length + Ed25519.SIGNATURE_BYTES);
        out.put(domain).put((byte) 1).put(ISSUER_PUBLIC, 0, Integer.BYTES).put(fields);
        out.put(Ed25519.sign(ISSUER_SECRET, Fields.written(out)));
        SignedToken.verify(Arrays.copyOfRange(out.array(), domain.length, out.capacity()), List.of(ISSUER_PUBLIC))
                .ifPresent(signed -> assertThat(signed.token().expiresAt())
                        .isAfter(signed.token().issuedAt()));
    }
}
