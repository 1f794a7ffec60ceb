package io.tickwire.codec.multipart;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins the byte examples of the manual. */
class MultipartFormatTest {
    private static final String ABC_SHA256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    @Test
    void shouldWriteAndReadASegment() {
        var segment = blank(new SegmentFlyweight(), 100);
        segment.buffer().putStringWithoutLengthAscii(SegmentFlyweight.BYTES_OFFSET, "abc");
        assertBytes(segment, segment.put(7, 258, 2, 100, 203), "07 00000102 10 0002 00000064 000000cb 616263");
        assertThat(List.of(
                        segment.type(), segment.id(), segment.number(), segment.segmentBytes(), segment.totalBytes()))
                .containsExactly(7, 258, 2, 100, 203);
    }

    @Test
    void shouldWriteAndReadAnAcknowledgement() {
        var ack = blank(new AcknowledgementFlyweight(), 100);
        BitSet arrived = new BitSet();
        IntStream.of(0, 1, 2, 4, 12).forEach(arrived::set);
        assertBytes(ack, ack.put(7, 258, arrived, 65_536), "07 00000102 11 0003 00010000 0202");
        assertThat(IntStream.iterate(ack.nextArrived(0), n -> n >= 0, n -> ack.nextArrived(n + 1)))
                .containsExactly(0, 1, 2, 4, 12);
    }

    @Test
    void shouldCutTheBitsetToThePacket() {
        var ack = blank(new AcknowledgementFlyweight(), 14);
        BitSet arrived = new BitSet();
        arrived.set(1, 65_535);
        assertBytes(ack, ack.put(7, 258, arrived, 0), "07 00000102 11 0000 00000000 feff");
    }

    @Test
    void shouldWriteAFullAcknowledgement() {
        var header = blank(new MultipartFlyweight(), 100);
        assertBytes(header, header.putHeader(7, 258, MultipartFlyweight.FULL_ACKNOWLEDGEMENT), "07 00000102 12");
    }

    @Test
    void shouldWriteAnAbortAndCutItsTextBetweenCharacters() {
        var abort = blank(new AbortFlyweight(), 300);
        assertBytes(abort, abort.put(7, 258, AbortFlyweight.FROM_RECEIVER, 2, "no"), "07 00000102 13 01 02 6e6f");
        blank(abort, 300);
        abort.wrap(abort.buffer(), 0, abort.put(7, 258, 0, 1, "é".repeat(200)));
        assertThat(abort.text()).isEqualTo("é".repeat(127));
    }

    @Test
    void shouldWriteAndReadAManifestAndItsAnswer() {
        var manifest = blank(new ManifestFlyweight(), 100);
        assertBytes(
                manifest,
                manifest.put(258, 3, 4_000_000, ABC_SHA256, "map"),
                "f0 00000102 14 0000000000000003 003d0900" + ABC_SHA256 + "6d6170");
        assertThat(manifest.name() + manifest.sha256()).isEqualTo("map" + ABC_SHA256);
        var answer = blank(new ManifestAnswerFlyweight(), 100);
        assertBytes(answer, answer.put(258, 0, 65_536), "f0 00000102 15 0000000000000000 00010000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0000 00000000 00000000",
                "0000 00000001 ffffffff",
                "0000 00000001 00010000 00",
                "0001 00000001 00000001",
                "0000 7fffffff 00000000"
            })
    void shouldRejectASegmentWhoseSizesDoNotAddUp(String fields) {
        byte[] bytes = HexFormat.of().parseHex("070000010210" + fields.replace(" ", ""));
        var segment = new SegmentFlyweight();
        segment.wrap(new UnsafeBuffer(bytes), 0, bytes.length);
        assertThat(segment.isValid()).isFalse();
    }

    private static <F extends MultipartFlyweight> F blank(F flyweight, int length) {
        flyweight.wrap(new UnsafeBuffer(new byte[length]), 0, length);
        return flyweight;
    }

    private static void assertBytes(MultipartFlyweight packet, int length, String hex) {
        byte[] bytes = new byte[length];
        packet.buffer().getBytes(0, bytes);
        assertThat(HexFormat.of().formatHex(bytes)).isEqualTo(hex.replace(" ", ""));
        packet.wrap(new UnsafeBuffer(bytes), 0, length);
        assertThat(packet.isValid()).isTrue();
    }
}
