package io.tickwire.gateway;

import static io.tickwire.internal.host.Carriage.WEBSOCKET;
import static io.tickwire.internal.host.Carriage.WEBTRANSPORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tickwire.GatewayAddress;
import io.tickwire.internal.host.Carriage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CertificatesTest extends Rig {
    private static final Duration DAY = Duration.ofDays(1);

    @TempDir
    private Path directory;

    @Test
    void shouldTakeARenewalWithoutDroppingPlayersAndKeepTheOldOneWhileItIsHalfWritten() throws Exception {
        Identity old = valid();
        Identity renewed = valid();
        start(Gateway.builder().certificate(writeChain(old), writeKey(old)));
        assertThat(gateway.certificateHashes()).isEmpty();

        writeChain(renewed);
        awaitCount("certificates_refused");
        List<BareClient> playing = List.of(open(WEBTRANSPORT, old), open(WEBSOCKET, old));
        writeKey(renewed);
        awaitCount("certificates_renewed");

        for (BareClient client :
                List.of(playing.get(0), playing.get(1), open(WEBTRANSPORT, renewed), open(WEBSOCKET, renewed))) {
            assertEchoes(client);
        }
        assertThat(open(WEBSOCKET, old).status()).isEqualTo(BareClient.CUT_OFF);
    }

    @Test
    void shouldAlwaysShowACertificateThatBrowsersTakeAndThatTicketsOfTheLastTenDaysName() throws Exception {
        CertificateSource source = new CertificateSource.SelfSigned();
        Instant start = Instant.parse("2049-12-01T00:00:00Z");
        CertificateSource.Issue[] byDay = new CertificateSource.Issue[45];
        for (int day = 0; day < byDay.length; day++) {
            Instant now = start.plus(DAY.multipliedBy(day));
            CertificateSource.Issue issue = source.poll(now);
            byDay[day] = issue == null ? byDay[day - 1] : issue;
            X509Certificate shown = byDay[day].identity().chain().get(0);

            shown.verify(shown.getPublicKey());
            assertThat(now)
                    .isBetween(
                            shown.getNotBefore().toInstant().plus(DAY),
                            shown.getNotAfter().toInstant().minus(DAY));
            assertThat(Duration.between(
                            shown.getNotBefore().toInstant(),
                            shown.getNotAfter().toInstant()))
                    .isLessThan(DAY.multipliedBy(14));
            assertThat(byDay[Math.max(0, day - 10)].hashes())
                    .contains(byDay[day].identity().hash());
        }
        Instant afterSleep = start.plus(DAY.multipliedBy(400));
        assertThat(source.poll(afterSleep).identity().expiry()).isAfter(afterSleep);
    }

    @Test
    void shouldReadAKeyInTheOlderFormToo() throws Exception {
        Identity identity = valid();
        byte[] pkcs8 = identity.key().getEncoded();
        byte[] sec1 = Arrays.copyOfRange(pkcs8, 28, pkcs8.length); // After the version, the algorithm and a header.

        assertThat(Identity.parse(Files.readString(writeChain(identity)), pem("EC PRIVATE KEY", sec1))
                        .key())
                .isEqualTo(identity.key());
    }

    @Test
    void shouldRefuseToStartWithFilesThatCannotWork() throws Exception {
        Identity identity = valid();
        Identity expired = Identity.selfSigned(Instant.EPOCH, Instant.EPOCH.plus(DAY));

        assertRefused(writeChain(identity), writeKey(expired), "is not the certificate's");
        assertRefused(writeChain(expired), writeKey(expired), "expired at 1970-01-02");
        assertRefused(writeChain(identity), writeChain(identity), "no PEM private key");
        assertRefused(writeKey(identity), writeKey(identity), "not a whole PEM chain");
    }

    private static void assertRefused(Path chain, Path key, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Gateway.builder().certificate(chain, key).listen(ANY_PORT))
                .withMessageContainingAll(chain.toString(), cause);
    }

    private BareClient open(Carriage carriage, Identity trusted) throws Exception {
        return closeLater(
                BareClient.open(carriage, new GatewayAddress(address("direct").url(), List.of(trusted.hash()))));
    }

    private static Identity valid() throws Exception {
        return Identity.selfSigned(Instant.now().minus(DAY), Instant.now().plus(DAY));
    }

    private Path writeChain(Identity identity) throws Exception {
        return Files.writeString(
                directory.resolve("chain.pem"),
                pem("CERTIFICATE", identity.chain().get(0).getEncoded()));
    }

    private Path writeKey(Identity identity) throws Exception {
        return Files.writeString(
                directory.resolve("key.pem"), pem("PRIVATE KEY", identity.key().getEncoded()));
    }

    private static String pem(String label, byte[] der) {
        return "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(der) + "\n-----END " + label
                + "-----\n";
    }
}
