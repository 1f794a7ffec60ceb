package io.tickwire.codec.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** Pins each frame to the example in the manual. */
class FramesTest {
    @Test
    void shouldWriteAndReadTheFinalFrame() {
        UnsafeBuffer frame = new UnsafeBuffer(new byte[FinalFrame.BYTES]);
        FinalFrame.write(frame, 0, FinalFrame.UNSENT, 5);
        assertThat(frame.byteArray()).containsExactly(0x0B, 1, 0, 0, 5);
        assertThat(Frames.length(frame, 0, FinalFrame.BYTES)).isEqualTo(FinalFrame.BYTES);
        assertThat(FinalFrame.nextBlock(frame, 0, 0)).isEqualTo(5);
    }

    private static UnsafeBuffer pinned(String hex, ToIntFunction<UnsafeBuffer> writer) throws IOException {
        UnsafeBuffer buffer = new UnsafeBuffer(new byte[64]);
        int length = writer.applyAsInt(buffer);
        assertThat(HexFormat.ofDelimiter(" ").formatHex(buffer.byteArray(), 0, length))
                .isEqualTo(hex);
        assertThat(Files.readString(Path.of("../docs/wire-native.md"))).contains("`" + hex + "`");
        return new UnsafeBuffer(buffer, 0, length);
    }

    private static UnsafeBuffer frame(String hex, ToIntFunction<UnsafeBuffer> writer) throws IOException {
        UnsafeBuffer frame = pinned(hex, writer);
        assertThat(Frames.length(frame, 0, frame.capacity())).isEqualTo(frame.capacity());
        for (int end = 0; end < frame.capacity(); end++) {
            assertThat(Frames.areWellFormed(new UnsafeBuffer(frame, 0, end), 0, end))
                    .isFalse();
        }
        return frame;
    }

    @Test
    void header() throws IOException {
        UnsafeBuffer header = pinned("c1 07 a1 b2 c3 00 00 05", buffer -> {
            SessionHeader.write(buffer, SessionHeader.ACK_NOW, 0x07A1B2C3, 0x1000005);
            return SessionHeader.BYTES;
        });
        assertThat(SessionHeader.matches(header)).isTrue();
        assertThat(SessionHeader.connectionId(header)).isEqualTo(0x07A1B2C3);
        assertThat(SessionHeader.counter(header, 0xFFFFF0)).isEqualTo(0x1000005);
    }

    @Test
    void data() throws IOException {
        int packed = DataFrame.WHOLE | DataFrame.PACKED;
        UnsafeBuffer block = frame("27 01 00 04 00 09 00 01 02 02 68 69 00", buffer -> {
            int at = PackedMessages.writePrefix(
                    buffer, DataFrame.writeHeader(buffer, 0, Frames.BLOCK, packed, 1, 4, 9, 258), 2);
            return PackedMessages.writePrefix(buffer, at + buffer.putStringWithoutLengthAscii(at, "hi"), 0);
        });
        assertThat(DataFrame.sequence(block, 0, 0)).isEqualTo(258);
        assertThat(DataFrame.channelSequence(block, 0, 0)).isEqualTo(9);
        assertThat(PackedMessages.areWellFormed(block, 9, 13, 2)).isTrue();
        assertThat(PackedMessages.areWellFormed(block, 9, 13, 1))
                .as("above the limit")
                .isFalse();
        assertThat(PackedMessages.areWellFormed(block, 9, 11, 2))
                .as("cut short")
                .isFalse();
        UnsafeBuffer repeat = frame("61 01 00", buffer -> RepeatFrame.writeHeader(buffer, 0, 2, 1) + 1);
        assertThat(RepeatFrame.distance(repeat, 0)).isEqualTo(2);
        frame("37 02 00 01 00", buffer -> DataFrame.writeHeader(buffer, 0, Frames.UNRELIABLE, packed, 2, 1, 0, 0) + 1);
        frame(
                "32 02 00 01 00 07 00",
                buffer -> DataFrame.writeHeader(buffer, 0, Frames.UNRELIABLE, DataFrame.LAST, 2, 1, 7, 0) + 1);
        pinned("81 2c", buffer -> PackedMessages.writePrefix(buffer, 0, 300));
    }

    @Test
    void acknowledgements() throws IOException {
        UnsafeBuffer ack = frame("10 00 00 05 00 00 09 00 7d 00 00 01 fd", buffer -> {
            AckFrame.putWord(buffer, 0, 0, 0b1_1111_1101);
            return AckFrame.write(buffer, 0, 5, 9, 1_000_000, 1);
        });
        assertThat(AckFrame.heldNs(ack, 0)).isEqualTo(1_000_000);
        assertThat(IntStream.rangeClosed(0, 9).filter(distance -> !AckFrame.hasArrived(ack, 0, distance)))
                .containsExactly(2);
        UnsafeBuffer timed = frame("40 00 00 05 00 00 09 00 7d fd 01 00 00 0a", buffer -> {
            AckFrame.putWord(buffer, 0, 0, 0b1_1111_1101);
            AckFrame.write(buffer, 0, 5, 9, 1_000_000, 1);
            return AckFrame.addArrival(buffer, 0, 640_000);
        });
        assertThat(AckFrame.arrivalNs(timed, 0, 65_536 * 64_000L)).isEqualTo(65_546 * 64_000L);
        assertThat(IntStream.rangeClosed(0, 9).filter(distance -> !AckFrame.hasArrived(timed, 0, distance)))
                .containsExactly(2);
        frame("0c 01 00 14 00 00 30", buffer -> CreditRequestFrame.write(buffer, 0, 1, 0x1400, 48));
        frame(
                "0d 01 02 00 03 63",
                buffer -> PieceFrame.write(buffer, 0, 1, 2, new UnsafeBuffer(new byte[] {0x61, 0x62, 0x63}), 3));
        frame("51 00 00 00 05 00 01 2a", buffer -> {
            int start = ParityFrame.writeHeader(buffer, 0, 1, 0b101, 1);
            buffer.putByte(start, (byte) 0x2a);
            return start + 1;
        });
        frame("02 00 00 05", buffer -> AckFrame.writeLight(buffer, 0, 5));
        frame("03 01 00 00 05 00 02", buffer -> {
            NakFrame.putRange(buffer, 0, 0, 5, 7);
            return NakFrame.write(buffer, 0, 1);
        });
        frame("06 00 03 00 00 03 e8 00 00 04 e2", buffer -> ReportFrame.write(buffer, 0, 3, 1_000_000, 1_250_000));
        frame(
                "07 00 03 00 00 00 fa 00 00 00 00 3b 9a ca 00",
                buffer -> Ack2Frame.write(buffer, 0, 3, 250_000, 1_000_000_000));
    }

    @Test
    void control() throws IOException {
        frame("01", buffer -> Frames.writePing(buffer, 0));
        frame("04 01 00 00 05 00 02 02", buffer -> DropFrame.write(buffer, 0, 1, 5, 2, 3));
        frame("05 01 00 14 00", buffer -> CreditFrame.write(buffer, 0, 1, 5120));
        frame("08 01 03 62 79 65", buffer -> CloseFrame.write(buffer, 0, true, CloseFrame.encodeReason("bye")));
        frame(
                "09 01 02 03 04 05 06 07 08",
                buffer -> PathFrame.write(buffer, 0, Frames.CHALLENGE, 0x0102030405060708L));
    }

    @Test
    void redirects() throws IOException {
        UnsafeBuffer part =
                frame("70 01 00 02 74 77", buffer -> RedirectFrame.write(buffer, 0, 1, new byte[] {'t', 'w'}, 0));
        UnsafeBuffer result = frame(
                "80 01 0c 02 6e 6f",
                buffer -> RedirectResultFrame.write(buffer, 0, 1, 12, CloseFrame.encodeReason("no")));
        assertThat(RedirectResultFrame.reason(result, 0)).isEqualTo("no");
        part.putByte(0, (byte) 0x71);
        assertThat(Frames.length(part, 0, part.capacity()))
                .as("a part behind the ticket's end")
                .isEqualTo(Frames.MALFORMED);
    }

    @Property(tries = 500, seed = "1")
    void aTruncatedNumberIsWidenedToTheNearest(
            @ForAll int expected, @ForAll @IntRange(min = -32768, max = 32767) int distance) {
        long number = (long) expected + distance;
        assertThat(Numbers.widen((int) number & 0xFFFF, 16, expected)).isEqualTo(number);
    }

    @Property(tries = 500, seed = "1")
    void noBytesMakeAFrameReachPastItsDatagram(@ForAll @Size(min = 1, max = 24) byte[] bytes) {
        assertThat(Frames.length(new UnsafeBuffer(bytes), 0, bytes.length))
                .isLessThanOrEqualTo(bytes.length)
                .isNotZero();
    }
}
