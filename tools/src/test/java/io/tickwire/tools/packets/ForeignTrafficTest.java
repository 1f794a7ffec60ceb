package io.tickwire.tools.packets;

import static io.tickwire.tools.packets.Captures.ipv4;
import static io.tickwire.tools.packets.Captures.pcap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Captures of a whole interface, decoded with no word on which ports are ours. */
class ForeignTrafficTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "DNS, 1234 0100 0001 0000 0000 0000 0467616d65 076578616d706c65 00 0001 0001",
        "DNS with a high id, c234 0100 0001 0000 0000 0000 0467616d65 076578616d706c65 00 0001 0001",
        "DNS with a higher id, f134 0100 0001 0000 0000 0000 0467616d65 076578616d706c65 00 0001 0001",
        "QUIC, c3 00000001 08 1122334455667788 00 00 4016 99aabbcc 00000000000000000000000000000000",
        "STUN, 0001 0000 2112a442 112233445566778899aabbcc",
        "RTP, 8000 0000 000000a0 11223344 ffffffffffffffffffffffffffffffff",
        "Source query, ffffffff 54536f7572636520456e67696e65205175657279 00",
        "a phrase twice, 2d20706c61796572206a6f696e656420746865202d20706c61796572206a6f696e656420746865"
    })
    void isPrintedWholeAsUnknown(String name, String hex) throws IOException {
        assertThat(decode(hex, hex))
                .hasSize(2)
                .allMatch(line -> line.contains("(" + Captures.bytes(hex).length + " bytes) unknown "));
    }

    @Test
    void randomBytesAreUnknownHoweverManyCome() throws IOException {
        Random random = new Random(1);
        String[] datagrams = Stream.generate(() -> {
                    byte[] bytes = new byte[12 + random.nextInt(100)];
                    random.nextBytes(bytes);
                    return HexFormat.of().formatHex(bytes);
                })
                .limit(5000)
                .toArray(String[]::new);

        assertThat(decode(datagrams)).hasSize(5000).allMatch(line -> line.contains(" unknown "));
    }

    @Test
    void aConnectionCaughtMidwayIsKnownFromItsFirstDatagram() throws IOException {
        assertThat(decode(udtData(5), udtData(6))).hasSize(2).allMatch(line -> line.contains(" udt "));
        assertThat(decode(udtData(5) + udtData(6))).hasSize(2).allMatch(line -> line.contains(" udt "));
        assertThat(decode(sealed(7), sealed(9))).hasSize(2).allMatch(line -> line.endsWith(" encrypted"));
    }

    @Test
    void anAcknowledgementSpeaksForItsOwnConversationOnly() throws IOException {
        String ack = ipv4("80020000 00000000 00000000 0000002b 00000006")
                .replace("0a000001 0a000002 1388 1e61", "0a000002 0a000001 1e61 1388");
        String data = ipv4(udtData(5));

        assertThat(Captures.decode(pcap(data, data.replace("1388", "1389"), ack), List.of()))
                .extracting(line -> line.split(" ", -1)[7])
                .containsExactly("udt", "unknown", "udt");
    }

    private static String udtData(int sequence) {
        return "%08x e0000001 00000009 0000002a 6869".formatted(sequence);
    }

    private static String sealed(int counter) {
        return "c0 0000002a %06x %s".formatted(counter, "ee".repeat(20));
    }

    private static List<String> decode(String... datagrams) throws IOException {
        return Captures.decode(pcap(Stream.of(datagrams).map(Captures::ipv4).toArray(String[]::new)), List.of());
    }
}
