package io.tickwire.gateway;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which sites' pages may connect. This binds only browsers, since any other client can claim what it likes. */
record Origins(Set<String> listed) {
    private static final String ANY = "*";
    private static final Pattern ORIGIN =
            Pattern.compile("([a-z][a-z0-9+.-]*)://(\\[[0-9a-f:.]+]|[a-z0-9._-]+)(:\\d{1,5})?/?");
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

    /** Returns an origin as browsers send it. */
    static String normalize(String origin) {
        if (origin.equals(ANY)) {
            return origin;
        }
        String lower = origin.toLowerCase(Locale.ROOT);
        if (!ORIGIN.matcher(lower).matches()) {
            throw new IllegalArgumentException(
                    "the origin '" + origin + "' must be * or like https://game.example, without a path");
        }
        return lower.replaceFirst("/$", "")
                .replaceFirst("^(https://.*):443$", "$1")
                .replaceFirst("^(http://.*):80$", "$1");
    }

    /** With no list, a page must come from the host that it dials, or from the visitor's own machine. */
    boolean allow(@Nullable String origin, String authority) {
        if (origin == null || listed.contains(ANY) || listed.contains(origin)) {
            return true;
        }
        Matcher parts = ORIGIN.matcher(origin);
        return listed.isEmpty()
                && parts.matches()
                && (LOOPBACK.contains(parts.group(2))
                        || parts.group(2).equalsIgnoreCase(authority.replaceFirst(":\\d+$", "")));
    }
}
