package io.tickwire;

import io.tickwire.internal.support.Require;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;

/**
 * Where a gateway takes a server's players by WebTransport and WebSocket. See docs/gateway.md.
 *
 * @param url {@code https://HOST:PORT/NAME}, in up to 255 ASCII characters
 * @param certificateHashes up to two SHA-256 hashes, in hexadecimal, of which the gateway's certificate must have one;
 *     with none, it must be one that the client's system trusts for that host
 */
public record GatewayAddress(URI url, List<String> certificateHashes) {
    static final int HASH_BYTES = 32;

    private static final int MAX_URL_BYTES = 255;
    private static final int MAX_HASHES = 2;

    /** Throws {@link IllegalArgumentException} for a URL or a hash of another form. */
    public GatewayAddress {
        String text = url.toString();
        if (!text.matches("https://[!-~&&[^?#@]]+") || url.getHost() == null) {
            throw new IllegalArgumentException("a gateway's URL must have the form https://HOST:PORT/NAME");
        }
        Require.between("gateway URL bytes", text.length(), 1, MAX_URL_BYTES);
        if (url.getPort() != -1) {
            Require.between("gateway port", url.getPort(), 1, 0xFFFF);
        }
        Require.between("certificate hashes", certificateHashes.size(), 0, MAX_HASHES);
        if (!certificateHashes.stream().allMatch(hash -> hash.matches("\\p{XDigit}{64}"))) {
            throw new IllegalArgumentException("a certificate's hash must be 64 hexadecimal digits");
        }
        certificateHashes = certificateHashes.stream()
                .map(hash -> hash.toLowerCase(Locale.ROOT))
                .toList();
    }

    /** Returns the address with this URL and these hashes. */
    public static GatewayAddress of(String url, String... certificateHashes) {
        try {
            return new GatewayAddress(new URI(url), List.of(certificateHashes));
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("a gateway's URL is malformed: " + e.getReason(), e);
        }
    }
}
