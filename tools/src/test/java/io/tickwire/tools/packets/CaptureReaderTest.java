package io.tickwire.tools.packets;

import static io.tickwire.tools.packets.Captures.bytes;
import static io.tickwire.tools.packets.Captures.decode;
import static io.tickwire.tools.packets.Captures.ipv4;
import static io.tickwire.tools.packets.Captures.ipv6;
import static io.tickwire.tools.packets.Captures.pcap;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaptureReaderTest {
    private static final String HI = "6869";
    private static final String SECTION = "0a0d0d0a 0000001c 1a2b3c4d 00010000 ffffffffffffffff 0000001c";
    private static final String OVER_IPV4 =
            "1 1970-01-01T00:00:01.250000Z 10.0.0.1:5000 > 10.0.0.2:7777 (2 bytes) unknown bytes=2 \"hi\"";
    private static final String OVER_IPV6 =
            "2 1970-01-01T00:00:01.250000Z [::1]:5000 > [::2]:7777 (2 bytes) unknown bytes=2 \"hi\"";

    /** A section in each byte order. The first counts milliseconds, and has a block of an unknown type. */
    private static final byte[] PCAPNG = bytes("""
            0a0d0d0a 1c000000 4d3c2b1a 01000000 ffffffffffffffff 1c000000
            01000000 28000000 65000000 00000400 0200 0200 6c6f0000 0900 0100 03000000 00000000 28000000
            05000000 10000000 00000000 10000000
            06000000 40000000 00000000 00000000 e2040000 1e000000 1e000000 %s 0000 40000000
            0a0d0d0a 0000001c 1a2b3c4d 00010000 ffffffffffffffff 0000001c
            00000001 00000014 00e50000 00040000 00000014
            00000006 0000005c 00000000 00000000 001312d0 0000003a 0000003a %s 0000 0000005c
            """.formatted(ipv4(HI), ipv6(HI)));

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "raw, 101, '', ''",
        "null, 0, 02000000, 1e000000",
        "loop, 108, 00000002, 00000018",
        "Ethernet, 1, 020000000001 020000000002 0800, 020000000001 020000000002 86dd",
        "VLAN, 1, 020000000001 020000000002 8100 0005 0800, 020000000001 020000000002 88a8 0001 8100 0005 86dd",
        "PPPoE, 1, 020000000001020000000002 8864 1100 0001 0020 0021, 020000000001020000000002 8864 1100 0001 003b 57",
        "PPPoE link, 51, 1100 0001 0020 0021, 1100 0001 003c 0057",
        "cooked, 113, 0000 0304 0006 0000000000000000 0800, 0000 0304 0006 0000000000000000 86dd",
        "cooked 2, 276, 0800 0000 00000001 0304 0006 0000000000000000, 86dd 0000 00000001 0304 0006 0000000000000000"
    })
    void readsEveryLinkInEveryByteOrderAndPrecision(String name, int link, String before4, String before6)
            throws IOException {
        for (ByteOrder order : List.of(BIG_ENDIAN, LITTLE_ENDIAN)) {
            for (boolean nanoseconds : List.of(true, false)) {
                assertThat(decode(pcap(order, nanoseconds, link, before4 + ipv4(HI) + "0000", before6 + ipv6(HI))))
                        .containsExactly(OVER_IPV4, OVER_IPV6);
            }
        }
    }

    @Test
    void readsPcapng() throws IOException {
        assertThat(decode(PCAPNG)).containsExactly(OVER_IPV4, OVER_IPV6);
    }

    /** The numbers are those that tshark 4.0 gives. */
    @ParameterizedTest
    @CsvSource({"bad, 2", "40000bad, 2", "9, 2", "204, 2", "216, 2", "221, 2", "4, 1", "a, 1", "208, 1", "80000001, 1"})
    void numbersAPacketAfterAnotherBlockAsWiresharkDoes(String type, int number) throws IOException {
        String rawIp = "00000001 00000014 00650000 00040000 00000014";
        String other = "%08x 0000003c %s 0000003c".formatted(Integer.parseUnsignedInt(type, 16), "00".repeat(48));
        String packet =
                "00000006 00000040 00000000 00000000 001312d0 0000001e 0000001e %s 0000 00000040".formatted(ipv4(HI));

        assertThat(decode(bytes(SECTION + rawIp + other + packet))).containsExactly(number + OVER_IPV4.substring(1));
    }

    @Test
    void readsTheOldPacketBlockAndAnInterfacesTimeOffset() throws IOException {
        String oneSecondAhead = "00000001 00000020 00650000 00040000 000e 0008 0000000000000001 00000020";
        String packet =
                "00000002 00000040 0000 0003 00000000 0003d090 0000001e 0000001e %s 0000 00000040".formatted(ipv4(HI));

        assertThat(decode(bytes(SECTION + oneSecondAhead + packet))).containsExactly(OVER_IPV4);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "VXLAN, 17, 1388 12b5 003c 0000 08000000 00002a00 020000000001 020000000002 0800",
        "Linux VXLAN, 17, 1388 2118 003c 0000 88000001 00002a00 020000000001 020000000002 0800",
        "Geneve, 17, 1388 17c1 0040 0000 01006558 00002a00 01020300 020000000001 020000000002 0800",
        "IP in IP, 4, ''",
        "GRE with a key, 47, 2000 0800 0000002a",
        "Ethernet in GRE, 47, 0000 6558 020000000001 020000000002 0800"
    })
    void looksInsideATunnel(String name, int protocol, String header) throws IOException {
        String inner = header + ipv4(HI);
        String outer = "4500 %04x 00000000 40%02x 0000 c0a80001 c0a80002".formatted(20 + bytes(inner).length, protocol);

        assertThat(decode(pcap(outer + inner, outer + inner.replace("4011", "4006")), List.of()))
                .containsExactly(OVER_IPV4);
    }

    @Test
    void passesOverWhatDoesNotStartAUdpDatagram() throws IOException {
        String tcp = ipv4(HI).replace("4011", "4006");
        String laterFragment = ipv4(HI).replace("00000000", "000000b9");
        assertThat(decode(pcap(tcp, laterFragment, "4500", "", ipv4(HI))))
                .singleElement()
                .asString()
                .startsWith("5 ");
    }

    @Test
    void showsWhatIsLeftOfADatagramCutByTheSnapLength() throws IOException {
        String packet = ipv4("c0 0000002a 000007 01 11223344");
        assertThat(decode(pcap(packet.replace("11223344", ""))))
                .singleElement()
                .asString()
                .endsWith("(13 bytes, 9 captured) session id=0000002a counter=7");
    }

    @ParameterizedTest
    @CsvSource({
        "00000005 e0000001 00000009 0000002a 6869, udt destination=42 cut data sequence=5 message=1",
        "80030000 00000000 00000000 0000002a 0000, udt destination=42 cut nak",
        "80081e51 0007 0006 02 03 6869, unconnected cut chunk id=7 2/3"
    })
    void showsTheHeaderOfAnyWireThatTheSnapLengthCut(String kept, String text) throws IOException {
        assertThat(decode(pcap(ipv4(kept + "11223344").replace("11223344", ""))))
                .singleElement()
                .asString()
                .contains(" captured) " + text)
                .doesNotContain("malformed");
    }

    @Test
    void splitsUdtDatagramsThatWereMergedButNotAPayloadThatNamesTheSocket() throws IOException {
        String data = "%08x e0000001 00000009 0000002a" + "0000002a".repeat(2) + "7fff0000 0000002a";
        String keepAlive = "80010000 00000000 00000000 0000002a 00000000";
        String run = data.formatted(5) + data.formatted(2) + data.formatted(6) + keepAlive;
        assertThat(decode(pcap(ipv4(run), ipv4(data.formatted(7)))))
                .extracting(line -> line.replaceAll(".*(\\(\\d+).*=42 (data \\S+|\\S+).*", "$1 $2"))
                .containsExactly(
                        "(32 data sequence=5",
                        "(32 data sequence=2",
                        "(32 data sequence=6",
                        "(20 keep-alive",
                        "(32 data sequence=7");
    }

    @Test
    void splitsPaddedUnconnectedDatagramsThatWereMerged() throws IOException {
        assertThat(Captures.describe("80081e51 0007 0000 00 00 0000".repeat(2)))
                .isEqualTo("unconnected padding=2\n    please-confirm id=7\n"
                        .repeat(2)
                        .strip());
    }

    @Test
    void aFileCutInsideARecordSaysSo() throws IOException {
        byte[] file = pcap(ipv4(HI), ipv6(HI));
        List<Integer> boundaries = List.of(24, pcap(ipv4(HI)).length);
        for (int length = 4; length < file.length; length++) {
            byte[] cut = Arrays.copyOf(file, length);
            if (boundaries.contains(length)) {
                assertThat(decode(cut)).hasSize(boundaries.indexOf(length));
            } else {
                assertThatIOException().isThrownBy(() -> decode(cut)).withMessage("it is cut short");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', empty",
        "68656c6c6f, not a pcap",
        "1f8b0800, gunzip",
        "a1b2c3d4 00030000 00000000 00000000 0000ffff 00000001, version 3",
        "a1b2c3d4 00020004 00000000 00000000 0000ffff 00000069 00000000 00000000 00000000 00000000, link type 105",
        "a1b2c3d4 00020004 00000000 00000000 0000ffff 00000001 00000000 00000000 7fffffff 00000000, 2147483647 bytes",
        "0a0d0d0a 00000010 12345678 00000010, byte-order mark",
        "0a0d0d0a 00000010 1a2b3c4d 00000014, lengths differ"
    })
    void aBadFileIsRefusedWithItsFault(String hex, String fault) {
        assertThatIOException().isThrownBy(() -> decode(bytes(hex))).withMessageContaining(fault);
    }

    @Test
    void noDamagedByteOfAPcapngFileGetsPastTheChecks() {
        for (int i = 0; i < PCAPNG.length * Byte.SIZE; i++) {
            byte[] damaged = PCAPNG.clone();
            damaged[i / Byte.SIZE] ^= (byte) (1 << i % Byte.SIZE);
            try {
                assertThat(decode(damaged)).hasSizeLessThanOrEqualTo(2);
            } catch (IOException refused) {
                assertThat(refused).hasMessageMatching("(it is|link type) .*");
            }
        }
    }
}
