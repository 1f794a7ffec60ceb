package io.tickwire.tools.cli;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Reads and writes {@code HOST:PORT}. Any option of type {@link InetSocketAddress} is read this way. */
public final class Addresses {
    private static final Pattern HOST_PORT = Pattern.compile("(?:\\[([^\\]]+)]|([^:\\[\\]\\s]*)):(\\d{1,5})");
    private static final int MAX_PORT = 65_535;

    private Addresses() {}

    /** Parses without a name look-up. An empty host means every local address. */
    public static InetSocketAddress parse(String text) {
        Matcher match = HOST_PORT.matcher(text);
        if (!match.matches()) {
            throw new TypeConversionException("'" + text + "' is not HOST:PORT, as in 127.0.0.1:7777 or [::1]:7777");
        }
        int port = Integer.parseInt(match.group(3));
        if (port > MAX_PORT) {
            throw new TypeConversionException("port " + port + " must be from 0 to " + MAX_PORT);
        }
        String host = match.group(1) != null ? match.group(1) : match.group(2);
        return host.isEmpty() ? new InetSocketAddress(port) : InetSocketAddress.createUnresolved(host, port);
    }

    /** Looks the host up, or fails the job. */
    public static InetSocketAddress resolve(InetSocketAddress address) {
        InetSocketAddress resolved =
                address.isUnresolved() ? new InetSocketAddress(address.getHostString(), address.getPort()) : address;
        if (resolved.isUnresolved()) {
            throw Failure.of("unknown host " + address.getHostString());
        }
        return resolved;
    }

    /** Resolves an address to send to. The wildcard that a server prints means this machine. */
    public static InetSocketAddress destination(InetSocketAddress address) {
        Failure.requireBetween("port", address.getPort(), 1, MAX_PORT);
        InetSocketAddress resolved = resolve(address);
        return resolved.getAddress().isAnyLocalAddress()
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), resolved.getPort())
                : resolved;
    }

    /** Returns text that {@link #parse} reads back. */
    public static String format(InetSocketAddress address) {
        String host = address.getHostString();
        // The JDK spells IPv6 addresses out in full; shorten the usual run of leading zeros.
        host = host.equals("0:0:0:0:0:0:0:0") ? "::" : host.replaceFirst("^(0:){2,}", "::");
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }
}
