package io.tickwire.tools.packets;

import static io.tickwire.tools.packets.Text.flag;
import static io.tickwire.tools.packets.Text.format;
import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.codec.handshake.AnswerBody;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.codec.handshake.Cookie;
import io.tickwire.codec.handshake.CookiePacket;
import io.tickwire.codec.handshake.Greeting;
import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.JoinBody;
import io.tickwire.codec.handshake.JoinPacket;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.codec.handshake.RestartPackets;
import io.tickwire.tools.cli.Units;
import java.nio.BufferUnderflowException;
import java.time.Duration;
import java.util.HexFormat;
import org.agrona.DirectBuffer;

/** Puts the packets of the native handshake into words. Tokens and restart keys are never shown. */
final class HandshakeText {
    private static final String ENCRYPTED = " encrypted";

    private HandshakeText() {}

    static String describe(DirectBuffer in) {
        PacketType type = PacketType.of(in);
        if (type == null) {
            return "handshake malformed";
        }
        String name = "handshake " + Units.word(type);
        if (!isSound(in)) {
            return name + " bad-checksum";
        }
        int version = HandshakeHeader.version(in);
        String header = type == PacketType.UNKNOWN
                ? format("%s version=%d id=%08x", name, version, RestartPackets.connectionId(in))
                : format("%s version=%d nonce=%016x", name, version, HandshakeHeader.nonce(in));
        return version == HandshakeHeader.VERSION ? header + body(type, in) : header;
    }

    /** Tells whether a whole datagram has a known type and a right checksum. */
    static boolean isSound(DirectBuffer in) {
        int end = in.capacity() - HandshakeHeader.CHECKSUM_BYTES;
        return PacketType.of(in) != null && in.getInt(end, BIG_ENDIAN) == Text.crc32c(in, end);
    }

    private static String body(PacketType type, DirectBuffer in) {
        try {
            return switch (type) {
                case HELLO, VERSION, RETRY, UNKNOWN -> "";
                case COOKIE -> cookie(in);
                case JOIN -> join(HandshakeHeader.rest(in, JoinPacket.MESSAGE_OFFSET));
                case ANSWER -> answer(HandshakeHeader.rest(in, HandshakeHeader.BYTES));
                case RUN_QUERY -> format(" run=%016x serial=%d", RestartPackets.runId(in), RestartPackets.serial(in));
                case RUN_REPLY -> " restarted=" + RestartPackets.restarted(in);
            };
        } catch (BufferUnderflowException notPlaintext) {
            return ENCRYPTED;
        }
    }

    private static String cookie(DirectBuffer in) {
        byte[] key = CookiePacket.publicKey(in);
        return format(
                " datagram-bytes=%d largest=%d %s",
                Cookie.datagramBytes(in),
                CookiePacket.largestDatagramBytes(in),
                key.length == 0 ? "plaintext" : "key=" + HexFormat.of().formatHex(key));
    }

    // Nothing marks a body as plaintext, but the lengths inside an encrypted one do not add up.

    private static String join(byte[] message) {
        JoinBody join = JoinBody.decode(message);
        if (join.encode().length != message.length) {
            return ENCRYPTED;
        }
        return format(
                "%s rtt=%dus protocol=%s token-bytes=%d payload-bytes=%d%s",
                greeting(join.greeting()),
                join.rttMicros(),
                HexFormat.of().formatHex(join.protocolDigest()),
                join.token().length,
                join.payload().length,
                flag(join.capabilities().has(Capabilities.AES_GCM), "aes-gcm")
                        + flag(join.capabilities().has(Capabilities.FAST_AES_GCM), "fast-aes-gcm"));
    }

    private static String answer(byte[] message) {
        AnswerBody answer = AnswerBody.decode(message);
        if (answer.encode().length != message.length) {
            return ENCRYPTED;
        } else if (answer instanceof AnswerBody.Refusal refusal) {
            return " refusal code=" + refusal.code() + " " + Text.quote(refusal.text());
        }
        AnswerBody.Welcome welcome = (AnswerBody.Welcome) answer;
        return format(
                " welcome%s run=%016x serial=%d", greeting(welcome.greeting()), welcome.runId(), welcome.serial());
    }

    private static String greeting(Greeting greeting) {
        return format(
                " id=%08x max-message=%d window=%d idle-timeout=%dms",
                greeting.connectionId(),
                greeting.maxMessageBytes(),
                greeting.windowBlocks(),
                Duration.ofNanos(greeting.idleTimeoutNs()).toMillis());
    }
}
