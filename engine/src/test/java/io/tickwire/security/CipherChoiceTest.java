package io.tickwire.security;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.CloseReason;
import io.tickwire.Security;
import io.tickwire.Security.CipherCode;
import io.tickwire.Ticket;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.cipher.Protection;
import io.tickwire.internal.support.Foreign;
import io.tickwire.sim.SimDatagram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CipherChoiceTest {
    private final World world = new World(1);

    static boolean hasFastAesGcm() {
        return Ciphers.open(CipherCode.AUTO, new DirectMemory(), (message, cause) -> {})
                .hasFastAesGcm();
    }

    @ParameterizedTest
    @CsvSource({"JAVA, LIBCRYPTO", "LIBCRYPTO, JAVA", "LIBCRYPTO, LIBCRYPTO"})
    void eachCodeTalksToTheOtherWithEitherCipher(CipherCode servers, CipherCode clients) {
        assumeTrue(hasFastAesGcm());
        world.start(builder ->
                builder.key(World.KEY).set(Security.CIPHER_CODE, servers).set(Security.ALLOW_AES_GCM, true));
        for (boolean asks : new boolean[] {false, true}) {
            Party client = world.client(world.host(), builder -> builder.set(Security.CIPHER_CODE, clients));
            client.endpoint.connect(asks ? world.pinned().withAesGcm() : world.pinned());
            world.assertTalks(world.awaitOpen(client));
            assertThat(client.endpoint.cipherCode()).isEqualTo(clients);
        }
    }

    @Test
    void demandingLibcryptoWhereItCannotWorkSaysWhatIsMissing() {
        assumeTrue(Foreign.missingRequirement().isPresent());
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        world.client(world.host(), builder -> builder.set(Security.CIPHER_CODE, CipherCode.LIBCRYPTO)))
                .withMessageStartingWith("cipherCode=LIBCRYPTO needs");
    }

    @Test
    void tooManyForgeriesEndTheirConnectionAlone() {
        world.start(builder -> builder.key(World.KEY).set(Protection.MAX_FORGERIES, 5L));
        Party victim = world.join(world.pinned());
        forge(victim, 5);
        Party other = world.join(world.pinned());
        forge(other, 5);
        assertThat(world.server.closed).isEmpty();

        forge(victim, 1);
        assertThat(world.server.closed)
                .extracting(CloseReason::cause)
                .containsExactly(CloseReason.Cause.TOO_MANY_FORGERIES);
        assertThat(victim.closed).hasSize(1);
        world.assertTalks(other);
    }

    @Test
    void aChecksumHasNoSuchLimit() {
        world.start(builder -> builder.plaintext().set(Protection.MAX_FORGERIES, 5L));
        Party client = world.join(Ticket.plaintext(world.address));
        forge(client, 20);
        world.assertTalks(client);
    }

    private void forge(Party client, int count) {
        long before = world.server.counter("dropped_unauthentic");
        client.say("x".repeat(300));
        SimDatagram real = world.next(datagram -> World.isSession(datagram) && datagram.length() > 300);
        for (int i = 0; i < count; i++) {
            world.inject(real, World.flipped(real, 100 + i));
        }
        world.sim.runFor(ofSeconds(1));
        assertThat(world.server.counter("dropped_unauthentic") - before).isEqualTo(count);
    }
}
