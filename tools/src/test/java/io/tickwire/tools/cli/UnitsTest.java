package io.tickwire.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"0, 0", "250ms, 250000000", "1.5s, 1500000000", "2 MIN, 120000000000", "50us, 50000"})
    void shouldReadDurations(String text, long nanos) {
        assertThat(Units.duration(text)).isEqualTo(Duration.ofNanos(nanos));
    }

    @ParameterizedTest
    @CsvSource({
        "100, 100",
        "64KiB, 65536",
        "64k, 65536",
        "5MB, 5000000",
        "1.5 MiB, 1572864",
        "1_000, 1000",
        "1.6E+03, 1600"
    })
    void shouldReadSizes(String text, long bytes) {
        assertThat(Units.bytes(text)).isEqualTo(bytes);
    }

    @Test
    void shouldReadRatesAndShares() {
        assertThat(Units.bitsPerSecond("2.5Mbit")).isEqualTo(2_500_000);
        assertThat(Units.share("5%")).isEqualTo(0.05).isEqualTo(Units.share("0.05"));
        assertThat(Units.perSecond("60Hz")).isEqualTo(60);
    }

    @Test
    void shouldRefuseWhatCouldMeanTwoThings() {
        assertThatThrownBy(() -> Units.duration("10")).hasMessageContaining("as in 250ms");
        assertThatThrownBy(() -> Units.share("1")).hasMessageContaining("1% or 100%");
        assertThatThrownBy(() -> Units.share("15")).hasMessageContaining("as in 5%");
        assertThatThrownBy(() -> Units.bytes("16.384")).hasMessageContaining("not a whole number");
        assertThatThrownBy(() -> Units.bitsPerSecond("10MB")).hasMessageContaining("10Mbit");
        assertThatThrownBy(() -> Units.duration("999999999d")).hasMessageContaining("too large");
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1:7777", "[::1]:7777", "localhost:1"})
    void shouldWriteAnAddressAsItWasRead(String text) {
        assertThat(Addresses.format(Addresses.resolve(Addresses.parse(text)))).isEqualTo(text);
    }

    @Test
    void shouldSpellOutWhatATerminalWouldObey() {
        String override = Character.toString(0x202E);
        assertThat(Terminal.safe("é\033[2J\r\n" + override + "😀")).isEqualTo("é\\x1b[2J\\x0d\\n\\u" + "202e😀");
    }
}
