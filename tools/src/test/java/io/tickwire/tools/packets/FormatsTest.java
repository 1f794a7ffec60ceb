package io.tickwire.tools.packets;

import static io.tickwire.tools.packets.Captures.bytes;
import static io.tickwire.tools.packets.Captures.describe;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bytes are spelled out from the formats' layouts, so that the codec is not checked against itself. */
class FormatsTest {
    private static final String HEADER = "c0 0000002a 000007";
    private static final String ZERO_TAG = "00".repeat(16);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            01 | ping
            02 fffffe | light-ack next-block=16777214
            10 000005 000028 007d fffffff9 | ack next-block=5 datagrams=8-36,39-40 held=1000us
            10 000000 000001 ffff 00000000 | ack next-block=0 datagrams=1 held=long
            03 02 000005 0000 000009 0002 | nak blocks=5,9-11
            04 01 000005 0003 01 | drop channel=1 blocks=5-6 channel-sequence=3
            05 01 000400 | credit channel=1 limit=1024
            06 0009 00000002 00000003 | report number=9 arrival=2000B/s capacity=3000B/s
            07 0009 0000000a 0000000000000064 | ack2 number=9 held=10us clock=100ns
            08 01 03 627965 | close gone "bye"
            09 0102030405060708 | challenge nonce=0102030405060708
            0a 0102030405060708 | response nonce=0102030405060708
            2f 01 0002 ffff 000005 0141 | block sequence=5 channel=1 channel-sequence=65535 copy; message bytes=1 "A"
            3f 00 0004 00 02ff00 | unreliable channel=0 wants-receipt; message bytes=0; message bytes=2 ff00
            31 00 0001 0004 41 | unreliable channel=0 channel-sequence=4; fragment first bytes=1 "A"
            37 00 0002 0541 | unreliable channel=0; malformed bytes=2 0541
            33 00 0009 313233343536373839 | unreliable channel=0; message bytes=9 "12345678"...
            01 7f41 | ping; malformed bytes=2 7f41
            """)
    void frames(String frames, String words) throws IOException {
        assertThat(oneLine(HEADER + frames + ZERO_TAG)).isEqualTo("session id=0000002a counter=7 decrypted; " + words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            60 02 0142 | repeat sequence=4 channel=1; message bytes=1 "B"
            6f 03 00 0142 | repeat sequence=16777205 channel=1; message bytes=0; message bytes=1 "B"
            27 00 0001 0000 000009 00 61 01 00 | message bytes=0; repeat sequence=3 channel=1; message bytes=0
            60 09 0142 | malformed bytes=4 60090142
            """)
    void aRepeatCountsBackFromTheFirstBlock(String frames, String words) throws IOException {
        assertThat(oneLine(HEADER + "27 01 0002 0009 000005 0141" + frames + ZERO_TAG))
                .contains("block sequence=5 channel=1 channel-sequence=9; message bytes=1 \"A\"")
                .endsWith("; " + words);
    }

    @Test
    void aRepeatBeforeAnyBlockIsMalformed() throws IOException {
        assertThat(oneLine(HEADER + "01 60 02 0142" + ZERO_TAG)).endsWith("; ping; malformed bytes=4 60020142");
    }

    @Test
    void aTransferHeartbeat() throws IOException {
        assertThat(oneLine(HEADER + "33 02 0012 f1 00000000 15 ffffffffffffffff 00000000" + ZERO_TAG))
                .endsWith("; transfer heartbeat type=241 id=0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10 0001 00000002 00000003 41 | segment type=7 id=9 number=1 segment-bytes=2 total-bytes=3 bytes=1 "A"
            11 0003 00001000 0601 | ack type=7 id=9 segments=0-2,4-5,11 credit=4096
            12 | full-ack type=7 id=9
            13 01 02 6e6f | abort type=7 id=9 from-receiver cause=2 "no"
            15 ffffffffffffffff 00000000 | manifest-answer type=7 id=9 start=undecided credit=0
            """)
    void transfersOnSystemChannelsAlone(String afterId, String words) throws IOException {
        String packet = "07 00000009" + afterId;
        String rest = "%04x %s %s".formatted(bytes(packet).length, packet, ZERO_TAG);
        assertThat(oneLine(HEADER + "33 02" + rest)).endsWith("; transfer " + words);
        assertThat(oneLine(HEADER + "33 01" + rest)).doesNotContain("transfer");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0005 0001 0102 41 80081e51 0005 0000 0000 | ; chunk id=5 1/2 bytes=1 "A"; please-confirm id=5
            8005 0000 0203 000000 | ' padding=3; resend-chunk id=5 2/3'
            8005 0000 0100 | ; resend-all id=5
            8005 0000 0000 | ; confirmation id=5
            0005 0012 0101 89545746494e440a 0100 0000000000000009 | ; chunk id=5 1/1 discovery-query nonce=0000
            0005 0009 0101 41 | ' malformed bytes=11'
            """)
    void unconnectedMessages(String afterMagic, String words) throws IOException {
        assertThat(oneLine("80081e51" + afterMagic)).startsWith("unconnected" + words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            7fffffff a0000003 | 41 | data sequence=2147483647 message=3 first in-order time=0us bytes=1 "A"
            80010000 00000000 | 00000000 | keep-alive
            80020000 00000000 | 00000009 | light-ack next=9
            80020000 00000002 | 00000009000000080000000700000006 | ack number=2 next=9 rtt=8us variance=7us free=6
            80030000 00000000 | 00000001 80000003 00000005 | nak sequences=1,3-5
            80030000 00000000 | 80000003 | nak malformed
            80050000 00000000 | 00000000 | shutdown
            80060000 00000002 | 00000000 | ack2 number=2
            80070000 00000004 | 00000003 00000005 | drop message=4 sequences=3-5
            80000000 00000000 | 00000004 | handshake malformed
            """)
    void udt(String start, String payload, String words) throws IOException {
        assertThat(describe(start + "00000000 0000002a" + payload)).isEqualTo("udt destination=42 " + words);
    }

    @Test
    void aManifest() throws IOException {
        String hash = "ab".repeat(32);
        assertThat(oneLine(HEADER + "33 03 0033 f0 00000009 14 0000000000000005 00000004" + hash + "61" + ZERO_TAG))
                .endsWith("; transfer manifest type=240 id=9 size=5 part-bytes=4 sha256=" + hash + " \"a\"");
    }

    @Test
    void udtHandshake() throws IOException {
        assertThat(describe("80" + "00".repeat(15)
                        + "00000004 00000002 00000009 000005dc 00002000 ffffffff 0000002a aabbccdd" + ZERO_TAG))
                .isEqualTo("udt destination=0 handshake request=confirm version=4 mode=message first-sequence=9"
                        + " mss=1500 window=8192 socket=42 cookie=aabbccdd");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            f4 02 0000000000000009 | version version=2 nonce=0000000000000009
            f3 01 0000000000000009 03 0002 6e6f 0000 | answer version=1 nonce=0000000000000009 refusal code=3 "no"
            f3 01 0000000000000009 03 ff02 6e6f 0000 | answer version=1 nonce=0000000000000009 encrypted
            f6 01 0000002a | unknown version=1 id=0000002a
            f0 01 0000000000000009 | malformed
            """)
    void handshakes(String packet, String words) throws IOException {
        assertThat(describe(withChecksum(packet, 0))).isEqualTo("handshake " + words);
        assertThat(describe(withChecksum(packet, 1))).containsAnyOf("bad-checksum", "malformed");
    }

    @Test
    void aRunFromSegmentationOffloadIsSplit() throws IOException {
        assertThat(oneLine(plaintext(7, "0101") + plaintext(8, "0101") + plaintext(9, "01")))
                .isEqualTo("session id=0000002a counter=7 plaintext; ping; ping; session id=0000002a counter=8"
                        + " plaintext; ping; ping; session id=0000002a counter=9 plaintext; ping");
    }

    @Test
    void ciphertextThatLooksLikeFramesIsNotBelieved() throws IOException {
        String garbled = HEADER + "ee 11223344";
        assertThat(describe(garbled, HEADER + "01 55667788", HEADER + "01 99aabbcc"))
                .doesNotContain("ping");
        assertThat(describe(garbled, plaintext(8, "01"), plaintext(9, "01"), garbled, plaintext(10, "01")))
                .contains("counter=9 plaintext", "counter=10 plaintext");
    }

    @ParameterizedTest
    @CsvSource({
        "c00000002a000007, true",
        "c00000002a0000073302, true",
        "80081e51, false",
        "80020000, false",
        "80030000, false"
    })
    void everyDatagramGetsALineWhateverFollowsItsStart(String start, boolean tagged) throws IOException {
        Random random = new Random(1);
        for (int i = 0; i < 300; i++) {
            byte[] rest = new byte[random.nextInt(40)];
            for (int at = 0; at < rest.length; at++) {
                rest[at] = (byte) (random.nextBoolean() ? 0 : random.nextInt(0x40));
            }
            assertThat(describe(start + HexFormat.of().formatHex(rest) + (tagged ? ZERO_TAG : "")))
                    .matches("(?s)(session|unconnected|udt|unknown)\\b.*");
        }
    }

    private static String oneLine(String datagram) throws IOException {
        return describe(datagram).replaceAll("\\n *", "; ");
    }

    private static String plaintext(int counter, String frames) {
        return withChecksum("c0 0000002a %06x %s".formatted(counter, frames), 0x5EED5EED ^ counter);
    }

    private static String withChecksum(String hex, int mask) {
        CRC32C crc = new CRC32C();
        crc.update(bytes(hex));
        return hex + "%08x".formatted((int) crc.getValue() ^ mask);
    }
}
