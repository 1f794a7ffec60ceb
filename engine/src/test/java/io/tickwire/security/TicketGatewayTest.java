package io.tickwire.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tickwire.GatewayAddress;
import io.tickwire.Ticket;
import io.tickwire.internal.security.keys.TextForm;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TicketGatewayTest {
    private static final Ticket PLAIN = Ticket.parse("tw1-ticket-AQAJYS5leGFtcGxlHmEAAFPHpaE");
    private static final GatewayAddress GATEWAY = GatewayAddress.of("https://g.example/a", "AB".repeat(32));

    @Test
    void shouldWriteTheManualsExampleAndKeepItsGatewayInEveryCopy() {
        String text = PLAIN.withGateway(GATEWAY).encode();

        assertThat(text)
                .isEqualTo("tw1-ticket-AQAJYS5leGFtcGxlHmEAAAATaHR0cHM6Ly9nLmV"
                        + "4YW1wbGUvYQAgq6urq6urq6urq6urq6urq6urq6urq6urq6urq6urq6v5oYrf");
        Ticket copy = Ticket.parse(text).withAesGcm().withAddress(new InetSocketAddress("127.0.0.1", 1));
        assertThat(copy.gateway()).contains(GATEWAY);
        assertThat(PLAIN.gateway()).isEmpty();
    }

    @Test
    void shouldOnlyAppendSoThatAnOlderReaderStillFindsItsFields() {
        assertThat(bytes(PLAIN.withGateway(GATEWAY))).startsWith(bytes(PLAIN));
    }

    @Test
    void shouldRefuseAGatewayThatIsCutShortAndIgnoreWhatFollowsOne() {
        byte[] whole = bytes(PLAIN.withGateway(GATEWAY));
        for (int length = bytes(PLAIN).length + 1; length < whole.length; length++) {
            String cut = TextForm.TICKET.encode(Arrays.copyOf(whole, length));
            assertThatIllegalArgumentException().isThrownBy(() -> Ticket.parse(cut));
        }
        String longer = TextForm.TICKET.encode(Arrays.copyOf(whole, whole.length + 3));
        assertThat(Ticket.parse(longer).gateway()).contains(GATEWAY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://g/a",
                "g:443/a",
                "https:///a",
                "https://u@g/a",
                "https://g/a?b",
                "https://g/é",
                "https://g:70000/a",
                "https://g/a b"
            })
    void shouldRefuseAUrlOfAnotherForm(String url) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> GatewayAddress.of(url))
                .withMessageContaining("gateway");
    }

    private static byte[] bytes(Ticket ticket) {
        return TextForm.TICKET.decode(ticket.encode());
    }
}
