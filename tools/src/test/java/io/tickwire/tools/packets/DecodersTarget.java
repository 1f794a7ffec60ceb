package io.tickwire.tools.packets;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.fuzz.Checksums;
import io.tickwire.fuzz.Tape;
import io.tickwire.internal.security.cipher.Protection;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;

/** The capture readers, and through them the decoder of every wire. Bad bytes may give an IOException, nothing else. */
public final class DecodersTarget {
    private static final int PCAP_MAGIC = 0xA1B2C3D4;
    private static final int RAW_IP = 101;
    private static final int IP_BYTES = 20;
    private static final int UDP_BYTES = 8;

    private DecodersTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        Tape tape = new Tape(input);
        int choice = tape.u8();
        OptionalInt channels = (choice & 2) == 0 ? OptionalInt.empty() : OptionalInt.of(choice >> 5);
        List<Integer> ports = (choice & 16) == 0 ? List.of(7777) : List.of();
        boolean wholeFile = (choice & 1) == 0;
        byte[] file = wholeFile ? tape.rest() : captureOf(payloadOf(tape.rest(), choice >> 2 & 3));
        try {
            new Decoder(ports, channels, 16, line -> {}).decode(new ByteArrayInputStream(file));
        } catch (IOException refusal) {
            assertThat(wholeFile).as("a sound capture was refused: %s", refusal).isTrue();
        }
    }

    /** The decoder looks inside a handshake packet with a checksum, and a session's datagram with a tag of zeros. */
    private static byte[] payloadOf(byte[] bytes, int ending) {
        return switch (ending) {
            case 0 -> Checksums.seal(Arrays.copyOf(bytes, bytes.length + Checksums.BYTES), 0);
            case 1 -> Arrays.copyOf(bytes, bytes.length + Protection.MAX_TAG_BYTES);
            default -> bytes;
        };
    }

    private static byte[] captureOf(byte[] payload) {
        int length = IP_BYTES + UDP_BYTES + payload.length;
        ByteBuffer out = ByteBuffer.allocate(40 + length);
        out.putInt(PCAP_MAGIC)
                .putChar((char) 2)
                .putChar((char) 4)
                .putLong(0)
                .putInt(65_535)
                .putInt(RAW_IP);
        out.putLong(0).putInt(length).putInt(length);
        out.putInt(0x4500_0000 | length)
                .putInt(0)
                .putInt(0x4011_0000)
                .putInt(0x0A00_0001)
                .putInt(0x0A00_0002);
        out.putInt(0x1E61_1E62).putInt((length - IP_BYTES) << Short.SIZE);
        return out.put(payload).array();
    }
}
