package io.tickwire.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tickwire.internal.files.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where certificates come from. One thread asks at a time. */
interface CertificateSource {
    /** A certificate to show, and the hashes that tickets must carry for it. */
    record Issue(Identity identity, List<String> hashes) {}

    /** Returns a certificate at the first call, and later only when there is a new one. */
    @Nullable
    Issue poll(Instant now) throws GeneralSecurityException;

    /** Compares the files' contents, since tools that renew them also swap links and keep times. */
    final class PemFiles implements CertificateSource {
        private static final int MAX_BYTES = 1 << 15;

        private final Path chainFile;
        private final Path keyFile;
        private List<String> taken = List.of();

        PemFiles(Path chainFile, Path keyFile) {
            this.chainFile = chainFile;
            this.keyFile = keyFile;
        }

        @Override
        public @Nullable Issue poll(Instant now) throws GeneralSecurityException {
            List<String> texts = List.of(read(chainFile), read(keyFile));
            if (texts.equals(taken)) {
                return null;
            }
            try {
                Identity identity = Identity.parse(texts.get(0), texts.get(1));
                if (identity.expiry().isBefore(now)) {
                    throw new GeneralSecurityException("the certificate expired at " + identity.expiry());
                }
                taken = texts;
                return new Issue(identity, List.of());
            } catch (GeneralSecurityException | IllegalArgumentException e) {
                throw new GeneralSecurityException(chainFile + " and " + keyFile + ": " + e.getMessage(), e);
            }
        }

        private static String read(Path file) {
            try (InputStream in = Files.newInputStream(file)) {
                return new String(in.readNBytes(MAX_BYTES), ISO_8859_1);
            } catch (IOException e) {
                throw FileErrors.failure("cannot read", file, e);
            }
        }
    }

    /** Makes each certificate a turn ahead, so that a ticket with both hashes outlasts the next change. */
    final class SelfSigned implements CertificateSource {
        static final Duration TURN = Duration.ofDays(10);

        /** For players whose clocks are wrong. */
        private static final Duration SLACK = Duration.ofHours(36);

        private @Nullable Identity next;
        private Instant nextTurn = Instant.MIN;

        @Override
        public @Nullable Issue poll(Instant now) throws GeneralSecurityException {
            if (now.isBefore(nextTurn)) {
                return null;
            }
            Identity current = next;
            if (current == null || now.isAfter(nextTurn.plus(TURN))) {
                nextTurn = now;
                current = forTurn(now);
            }
            nextTurn = nextTurn.plus(TURN);
            next = forTurn(nextTurn);
            return new Issue(current, List.of(current.hash(), next.hash()));
        }

        private static Identity forTurn(Instant start) throws GeneralSecurityException {
            return Identity.selfSigned(start.minus(SLACK), start.plus(TURN).plus(SLACK));
        }
    }
}
