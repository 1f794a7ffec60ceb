package io.tickwire.tools.packets;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Builds capture files from hexadecimal, and decodes them. */
final class Captures {
    static final int RAW = 101;

    private Captures() {}

    static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replaceAll("\\s", ""));
    }

    static String ipv4(String payload) {
        int udpBytes = 8 + bytes(payload).length;
        return "4500 %04x 00000000 4011 0000 0a000001 0a000002 1388 1e61 %04x 0000 %s"
                .formatted(20 + udpBytes, udpBytes, payload);
    }

    /** Returns a packet that has a hop-by-hop header before UDP's. */
    static String ipv6(String payload) {
        int udpBytes = 8 + bytes(payload).length;
        return "60000000 %04x 0040 %032x %032x 1100 0104 00000000 1388 1e61 %04x 0000 %s"
                .formatted(8 + udpBytes, 1, 2, udpBytes, payload);
    }

    /** Returns a file whose packets came 1.25 s after the epoch. */
    static byte[] pcap(ByteOrder order, boolean nanoseconds, int linkType, String... packets) {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(ByteBuffer.allocate(24)
                .order(order)
                .putInt(nanoseconds ? 0xA1B23C4D : 0xA1B2C3D4)
                .putShort((short) 2)
                .putShort((short) 4)
                .putInt(16, 65_535)
                .putInt(20, linkType)
                .array());
        for (String packet : packets) {
            byte[] bytes = bytes(packet);
            file.writeBytes(ByteBuffer.allocate(16)
                    .order(order)
                    .putInt(1)
                    .putInt(nanoseconds ? 250_000_000 : 250_000)
                    .putInt(bytes.length)
                    .putInt(bytes.length)
                    .array());
            file.writeBytes(bytes);
        }
        return file.toByteArray();
    }

    static byte[] pcap(String... packets) {
        return pcap(ByteOrder.BIG_ENDIAN, false, RAW, packets);
    }

    /** Decodes as {@code --port 7777} does. */
    static List<String> decode(byte[] file) throws IOException {
        return decode(file, List.of(7777));
    }

    static List<String> decode(byte[] file, List<Integer> ports) throws IOException {
        List<String> lines = new ArrayList<>();
        new Decoder(ports, OptionalInt.of(2), 8, lines::add).decode(new ByteArrayInputStream(file));
        return lines;
    }

    /** Returns what is said of some datagrams, without times and addresses. */
    static String describe(String... datagrams) throws IOException {
        byte[] file = pcap(Stream.of(datagrams).map(Captures::ipv4).toArray(String[]::new));
        return String.join("\n", decode(file)).replaceAll("(?m)^\\d.*? bytes\\) ", "");
    }
}
