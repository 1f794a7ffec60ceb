package io.tickwire.internal.security.token;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpentTokensTest {
    @TempDir
    Path directory;

    private static SpentTokens.SpentToken entry(long expiresMs) {
        return new SpentTokens.SpentToken(new UUID(1, expiresMs), expiresMs);
    }

    private static boolean refuses(SpentTokens spent, long expiresMs) {
        return spent.contains(entry(expiresMs).id()) || expiresMs <= spent.horizonMs();
    }

    @Test
    void aFullTableStillRefusesWhatItForgot() {
        SpentTokens spent = new SpentTokens(3, 0);
        long[] expiries = {50, 10, 40, 20, 30, 5};
        LongStream.of(expiries).forEach(expiry -> spent.add(entry(expiry), 0));

        assertThat(spent.entries()).hasSize(3);
        assertThat(LongStream.of(expiries)).allMatch(expiry -> refuses(spent, expiry));
        assertThat(refuses(spent, 45)).isFalse();
    }

    @Test
    void theJournalSurvivesATornRecordAndStaysSmall() throws IOException {
        Path file = directory.resolve("spent");
        TokenJournal first = new TokenJournal(file, 100);
        first.open(7, 0);
        for (long expiry = 1; expiry <= 1100; expiry++) {
            first.add(entry(expiry));
            first.sync(expiry - 10);
        }
        assertThat(Files.size(file)).isLessThan(100 * 24);
        first.close();
        Files.write(file, new byte[11], StandardOpenOption.APPEND);

        TokenJournal second = new TokenJournal(file, 100);
        second.open(2000, 0);
        second.add(entry(5000));
        second.sync(0);
        second.close();
        SpentTokens spent = new TokenJournal(file, 100).open(3000, 0);

        assertThat(second.createdMs()).isEqualTo(7);
        assertThat(LongStream.rangeClosed(1, 1100)).allMatch(expiry -> refuses(spent, expiry));
        assertThat(refuses(spent, 5000)).isTrue();
        assertThat(refuses(spent, 1101)).isFalse();
    }

    @Test
    void anotherFileIsLeftAsItIs() throws IOException {
        Path file = Files.writeString(directory.resolve("notes"), "these are somebody's notes, not tokens");
        assertThatThrownBy(() -> new TokenJournal(file, 100).open(1, 0))
                .hasMessageContainingAll(file.toString(), "not a file of spent tokens");
        assertThat(file).hasContent("these are somebody's notes, not tokens");
    }
}
