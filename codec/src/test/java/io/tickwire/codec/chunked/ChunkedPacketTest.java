package io.tickwire.codec.chunked;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.codec.chunked.ChunkedPacket.Kind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChunkedPacketTest {
    private final UnsafeBuffer out = new UnsafeBuffer(new byte[64]);

    private static UnsafeBuffer hex(String text) {
        return new UnsafeBuffer(HexFormat.of().parseHex(text.replace(" ", "")));
    }

    private void assertWritten(int end, String expected, Kind kind) {
        assertThat(Arrays.copyOf(out.byteArray(), end)).isEqualTo(hex(expected).byteArray());
        assertThat(ChunkedPacket.kind(out, 0)).isEqualTo(kind);
        assertThat(ChunkedPacket.id(out, 0)).isEqualTo(0x1234);
        assertThat(ChunkedPacket.endOfPackets(out, 0, end)).isEqualTo(end);
    }

    @Test
    void shouldWriteEveryKindByteForByte() {
        int payload = ChunkedPacket.writeChunkHeader(out, 0, 0x1234, 2, 3, 2);
        out.putStringWithoutLengthAscii(payload, "hi");
        assertWritten(payload + 2, "80081e51 1234 0002 02 03 6869", Kind.CHUNK);
        assertWritten(
                ChunkedPacket.writePleaseConfirm(out, 0, 0x1234), "80081e51 1234 0000 00 00", Kind.PLEASE_CONFIRM);
        assertWritten(
                ChunkedPacket.writeResendChunk(out, 0, 0x1234, 2, 3), "80081e51 9234 0000 02 03", Kind.RESEND_CHUNK);
        assertWritten(ChunkedPacket.writeResendAll(out, 0, 0x1234), "80081e51 9234 0000 01 00", Kind.RESEND_ALL);
        assertWritten(ChunkedPacket.writeConfirmation(out, 0, 0x1234), "80081e51 9234 0000 00 00", Kind.CONFIRMATION);
    }

    @Test
    void shouldReadUnsignedFieldsAndFindThePadding() {
        UnsafeBuffer datagram = hex("80081e51 7fff 0001 ff ff aa 80081e51 7fff 0000 00 00 000000");
        assertThat(ChunkedPacket.id(datagram, 0)).isEqualTo(32_767);
        assertThat(ChunkedPacket.numerator(datagram, 0)).isEqualTo(255);
        assertThat(ChunkedPacket.denominator(datagram, 0)).isEqualTo(255);
        assertThat(ChunkedPacket.next(datagram, 0)).isEqualTo(11);
        assertThat(ChunkedPacket.endOfPackets(datagram, 0, datagram.capacity())).isEqualTo(21);
    }

    @ParameterizedTest
    @CsvSource({
        "wrong magic, 80081e52 0001 0000 01 01",
        "cut header, 80081e51 0001 0000 01",
        "size too large, 80081e51 0001 0003 01 01 6869",
        "size too small, 80081e51 0001 0001 01 01 6869",
        "numerator above denominator, 80081e51 0001 0000 03 02",
        "chunk zero, 80081e51 0001 0000 00 02",
        "resend all without the top bit, 80081e51 0001 0000 01 00",
        "resend of 2/0, 80081e51 8001 0000 02 00",
        "payload on a confirmation, 80081e51 8001 0001 00 00 68",
        "bad second packet, 80081e51 0001 0000 01 01 80081e51 0001 0000 03 02",
        "bytes after padding, 80081e51 0001 0000 01 01 0000 01",
        "only padding, 00000000"
    })
    void shouldRejectTheWholeDatagram(String fault, String bytes) {
        UnsafeBuffer datagram = hex(bytes);
        assertThat(ChunkedPacket.endOfPackets(datagram, 0, datagram.capacity()))
                .as(fault)
                .isEqualTo(-1);
    }

    @Property(seed = "1", tries = 500)
    void shouldNeverReadPastTheEnd(@ForAll byte[] rest) {
        byte[] bytes = ByteBuffer.allocate(4 + rest.length)
                .putInt(ChunkedPacket.MAGIC)
                .put(rest)
                .array();
        assertThat(ChunkedPacket.endOfPackets(new UnsafeBuffer(bytes), 0, bytes.length))
                .isBetween(-1, bytes.length);
    }

    @Test
    void shouldWriteADiscoveryHeaderByteForByte() {
        int end = DiscoveryMessage.write(out, 0, DiscoveryMessage.ANSWER, 7);
        assertThat(Arrays.copyOf(out.byteArray(), end))
                .isEqualTo(hex("89545746494e440a 01 01 0000000000000007").byteArray());
        assertThat(DiscoveryMessage.kind(out, end)).isEqualTo(DiscoveryMessage.ANSWER);
        assertThat(DiscoveryMessage.kind(out, end - 1)).isEqualTo(DiscoveryMessage.UNKNOWN);
    }
}
