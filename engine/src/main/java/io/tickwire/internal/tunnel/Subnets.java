package io.tickwire.internal.tunnel;

import io.tickwire.internal.host.Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Ranges of IP addresses, such as {@code 10.0.0.0/8} or {@code 2001:db8::1}. */
public final class Subnets {
    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)";
    private static final Pattern LITERAL = Pattern.compile(
            "(?:(" + OCTET + "(?:\\." + OCTET + "){3})|([\\p{XDigit}.]*:[\\p{XDigit}:.]+))(?:/(\\d{1,3}))?");
    private static final int IPV6_BITS = 128;

    private record Subnet(long high, long low, long highMask, long lowMask) {}

    private final Subnet[] subnets;

    /** Throws {@link IllegalArgumentException} for anything but a literal address with an optional prefix length. */
    public Subnets(List<String> texts) {
        subnets = texts.stream().map(Subnets::parse).toArray(Subnet[]::new);
    }

    private static Subnet parse(String text) {
        Matcher parts = LITERAL.matcher(text);
        if (parts.matches()) {
            boolean ipv4 = parts.group(1) != null;
            int bits = parts.group(3) == null
                    ? IPV6_BITS
                    : Integer.parseInt(parts.group(3)) + (ipv4 ? IPV6_BITS - Integer.SIZE : 0);
            try {
                // The pattern and the brackets let only literals through, so nothing is looked up.
                Address ip = Address.of(new InetSocketAddress(
                        InetAddress.getByName(ipv4 ? parts.group(1) : "[" + parts.group(2) + "]"), 0));
                if (bits <= IPV6_BITS) {
                    return new Subnet(ip.high(), ip.low(), mask(bits), mask(bits - Long.SIZE));
                }
            } catch (UnknownHostException e) {
                throw malformed(text);
            }
        }
        throw malformed(text);
    }

    private static IllegalArgumentException malformed(String text) {
        return new IllegalArgumentException("'" + text + "' is not an IP address or a range such as 10.0.0.0/8");
    }

    private static long mask(int bits) {
        return bits <= 0 ? 0 : -1L << Math.max(0, Long.SIZE - bits);
    }

    public boolean isEmpty() {
        return subnets.length == 0;
    }

    public boolean contain(Address address) {
        for (Subnet subnet : subnets) {
            if ((((address.high() ^ subnet.high) & subnet.highMask) | ((address.low() ^ subnet.low) & subnet.lowMask))
                    == 0) {
                return true;
            }
        }
        return false;
    }
}
