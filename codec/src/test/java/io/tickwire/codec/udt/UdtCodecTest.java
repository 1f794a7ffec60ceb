package io.tickwire.codec.udt;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class UdtCodecTest {
    /** Widens every sequence to itself. */
    private static final long MIDDLE = 1L << 30;

    private static final List<String> TYPES =
            List.of("handshake", "keepalive", "ack", "nak", "warning", "shutdown", "ack2", "drop");
    private static final List<String> POSITIONS = List.of("middle", "last", "first", "solo");

    private final UnsafeBuffer out = new UnsafeBuffer(new byte[1500]);
    private final StringBuilder fields = new StringBuilder();

    static Stream<Arguments> captured() throws IOException {
        try (InputStream in = UdtCodecTest.class.getResourceAsStream("captured.tsv")) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> Arguments.of((Object[]) line.split("\t")));
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("captured")
    void shouldDecodeToItsFieldsAndEncodeBackToItsBytes(String name, String hex, String expected) throws IOException {
        UnsafeBuffer in = new UnsafeBuffer(HexFormat.of().parseHex(hex));
        assertThat(UdtHeader.matches(in, in.capacity())).isTrue();
        int length = UdtHeader.isControl(in) ? copyControl(in) : copyData(in);
        assertThat(fields.toString().strip()).as(name).isEqualTo(expected);
        assertThat(HexFormat.of().formatHex(out.byteArray(), 0, length))
                .as(name)
                .isEqualTo(hex);
    }

    private <T> T field(String name, T value) {
        fields.append(name).append('=').append(value).append(' ');
        return value;
    }

    private int copyData(UnsafeBuffer in) {
        field("type", "data");
        long sequence = field("seq", UdtHeader.sequence(in, MIDDLE));
        int flags = UdtHeader.flags(in);
        field("position", POSITIONS.get(flags >>> 30));
        field("in_order", (flags & UdtHeader.IN_ORDER) == 0 ? 0 : 1);
        int offset = UdtHeader.writeData(
                out,
                sequence,
                flags,
                field("msg_no", UdtHeader.messageNumber(in)),
                field("timestamp", UdtHeader.timestampMicros(in)),
                field("dest_id", UdtHeader.destination(in)));
        out.putBytes(offset, in, offset, field("payload_len", in.capacity() - offset));
        return in.capacity();
    }

    private int copyControl(UnsafeBuffer in) throws IOException {
        field("type", TYPES.get(UdtHeader.type(in)));
        int info = field("info", UdtHeader.info(in));
        field("timestamp", UdtHeader.timestampMicros(in));
        int destination = field("dest_id", UdtHeader.destination(in));
        return switch (UdtHeader.type(in)) {
            case UdtHeader.HANDSHAKE -> copyHandshake(in, destination);
            case UdtHeader.ACK -> copyAck(in, destination, info);
            case UdtHeader.NAK -> {
                assertThat(UdtNak.isWellFormed(in, in.capacity())).isTrue();
                long first = UdtNak.first(in, UdtHeader.BYTES, MIDDLE);
                long last = UdtNak.last(in, UdtHeader.BYTES, MIDDLE);
                field("lost", first == last ? "" + first : first + ".." + last);
                yield UdtNak.append(out, UdtNak.begin(out, destination), first, last);
            }
            case UdtHeader.DROP ->
                UdtDrop.write(
                        out,
                        destination,
                        info,
                        field("first_seq", UdtDrop.first(in, MIDDLE)),
                        field("last_seq", UdtDrop.last(in, MIDDLE)));
            default -> {
                field("pad", "%08x".formatted(UdtHeader.word(in, 0)));
                yield UdtHeader.writeBare(out, UdtHeader.type(in), info, destination);
            }
        };
    }

    private int copyAck(UnsafeBuffer in, int destination, int number) {
        long sequence = field("ack_seq", UdtAck.sequence(in, MIDDLE));
        if (in.capacity() == UdtAck.LIGHT_BYTES) {
            return UdtAck.writeLight(out, destination, sequence);
        }
        int length = UdtAck.writeShort(
                out,
                destination,
                number,
                sequence,
                field("rtt", UdtAck.rttMicros(in)),
                field("rtt_var", UdtAck.varianceMicros(in)),
                field("free_buffer", UdtAck.freePackets(in)));
        return in.capacity() == UdtAck.SHORT_BYTES
                ? length
                : UdtAck.appendRates(
                        out,
                        field("recv_rate", UdtAck.arrivalsPerSecond(in)),
                        field("capacity", UdtAck.capacityPerSecond(in)));
    }

    private int copyHandshake(UnsafeBuffer in, int destination) throws IOException {
        UdtHandshake handshake = new UdtHandshake();
        assertThat(handshake.read(in, in.capacity())).isTrue();
        field("version", handshake.version);
        field("socket_type", handshake.socketType);
        field("isn", handshake.firstSequence);
        field("mss", handshake.mssBytes);
        field("flow_window", handshake.flowWindowPackets);
        field("request_type", handshake.request);
        field("socket_id", handshake.socketId);
        field("cookie", "0x%08x".formatted(handshake.cookie));
        byte[] ip = ByteBuffer.allocate(16)
                .putLong(handshake.peerIpHigh)
                .putLong(handshake.peerIpLow)
                .array();
        String text = InetAddress.getByAddress(handshake.peerIpLow == 0 ? Arrays.copyOf(ip, 4) : ip)
                .getHostAddress();
        field("peer_ip", text.replace("0:0:0:0:0:0:0:", "::"));
        return handshake.write(out, destination);
    }

    @Test
    void shouldWrapNumbersAsTheReferenceLibraryDoes() {
        assertThat(UdtHeader.widen(0, 0x7FFF_FFFFL)).isEqualTo(0x8000_0000L);
        assertThat(UdtHeader.widen(0x7FFF_FFFF, 0x8000_0005L)).isEqualTo(0x7FFF_FFFFL);
        assertThat(UdtHeader.narrow(0x8000_0001L)).isEqualTo(1);
        assertThat(UdtHeader.nextMessageNumber(0)).isEqualTo(1);
        assertThat(UdtHeader.nextMessageNumber(0x1FFF_FFFD)).isEqualTo(0x1FFF_FFFE);
        assertThat(UdtHeader.nextMessageNumber(0x1FFF_FFFE)).isEqualTo(1);
    }

    @Test
    void shouldLeaveTheOtherWiresOfThePortAlone() {
        for (int firstWord : new int[] {0x80081E51, 0xC0000000, 0xFE000000}) {
            out.putInt(0, firstWord, BIG_ENDIAN);
            assertThat(UdtHeader.matches(out, 64)).isFalse();
        }
    }

    @Test
    void shouldRejectAnEmptyListAndAnUnclosedRange() {
        int end = UdtNak.append(out, UdtNak.begin(out, 1), 5, 9);
        assertThat(IntStream.rangeClosed(0, end + 3).filter(length -> UdtNak.isWellFormed(out, length)))
                .containsExactly(end);
    }
}
