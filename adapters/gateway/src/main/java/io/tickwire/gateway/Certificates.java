package io.tickwire.gateway;

import static java.util.Objects.requireNonNull;

import io.netty.handler.codec.http3.Http3;
import io.netty.handler.codec.quic.QuicSslContext;
import io.netty.handler.codec.quic.QuicSslContextBuilder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.tickwire.internal.support.Log;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.SSLException;

/** The certificate of the moment. A connection keeps the one that it began with, so a renewal drops nobody. */
final class Certificates {
    record Contexts(SslContext tcp, QuicSslContext quic, List<String> hashes, Instant expiry) {}

    private final CertificateSource source;
    private final GatewayCounters counters;
    private final Log log;
    private volatile Contexts current;
    private int failuresInARow;

    Certificates(CertificateSource source, GatewayCounters counters, Log log) {
        this.source = source;
        this.counters = counters;
        this.log = log;
        try {
            current = contextsOf(requireNonNull(source.poll(Instant.now())));
        } catch (GeneralSecurityException | SSLException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    Contexts current() {
        return current;
    }

    /** Takes a new certificate if there is one. It reads files, so it runs off the gateway's thread. */
    void renew() {
        try {
            CertificateSource.Issue issue = source.poll(Instant.now());
            if (issue != null) {
                current = contextsOf(issue);
                counters.increment(GatewayCount.CERTIFICATES_RENEWED);
            }
            failuresInARow = 0;
        } catch (GeneralSecurityException | SSLException | RuntimeException e) {
            // One failure is expected when the look falls between the writes of the two files.
            if (++failuresInARow == 2) {
                counters.increment(GatewayCount.CERTIFICATES_REFUSED);
                log.warn("the gateway keeps its old certificate: " + e.getMessage(), null);
            }
        }
    }

    private static Contexts contextsOf(CertificateSource.Issue issue) throws SSLException {
        Identity identity = issue.identity();
        X509Certificate[] chain = identity.chain().toArray(X509Certificate[]::new);
        return new Contexts(
                SslContextBuilder.forServer(identity.key(), chain)
                        .sslProvider(SslProvider.JDK)
                        .build(),
                QuicSslContextBuilder.forServer(identity.key(), null, chain)
                        .applicationProtocols(Http3.supportedApplicationProtocols())
                        .build(),
                issue.hashes(),
                identity.expiry());
    }
}
