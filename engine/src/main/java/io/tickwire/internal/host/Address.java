package io.tickwire.internal.host;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A mutable IP address and port, so that addresses are compared and copied without garbage. IPv4 is held mapped. */
public final class Address {
    private static final long IPV4_MAPPED = 0xFFFFL << 32;

    private long high;
    private long low;
    private int port;
    private int scopeId;
    private @Nullable InetSocketAddress cached;

    public static Address of(InetSocketAddress address) {
        Address result = new Address();
        result.set(address);
        return result;
    }

    /**
     * Takes the two big-endian halves of an IPv6 address. The scope is dropped unless the address needs one, because
     * the system reports none on the replies, and they would seem to come from someone else.
     */
    public void set(long high, long low, int port, int scopeId) {
        this.high = high;
        this.low = low;
        this.port = port;
        this.scopeId = scopeId != 0 && needsScope() ? scopeId : 0;
        cached = null;
    }

    /** Link-local addresses (fe80::/10) and groups (ff00::/8) name an interface. */
    private boolean needsScope() {
        return high >>> 54 == 0xFE80 >>> 6 || high >>> 56 == 0xFF;
    }

    public void setIpv4(int ip, int port) {
        set(0, IPV4_MAPPED | Integer.toUnsignedLong(ip), port, 0);
    }

    public void set(Address other) {
        InetSocketAddress known = other.cached == null && equals(other) ? cached : other.cached;
        set(other.high, other.low, other.port, other.scopeId);
        cached = known;
    }

    /** Takes a resolved address. IPv4 makes no garbage; a new IPv6 address costs the JDK's copy of its bytes. */
    @SuppressWarnings("ReferenceEquality") // The JDK hands back the same object while the sender stays the same.
    public void set(InetSocketAddress address) {
        if (address == cached) {
            return;
        }
        InetAddress ip = address.getAddress();
        if (ip instanceof Inet6Address ipv6) {
            byte[] bytes = ipv6.getAddress();
            set(half(bytes, 0), half(bytes, Long.BYTES), address.getPort(), ipv6.getScopeId());
        } else {
            setIpv4(ip.hashCode(), address.getPort()); // An Inet4Address hashes to its four bytes.
        }
        cached = address;
    }

    private static long half(byte[] bytes, int offset) {
        long value = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            value = value << Byte.SIZE | Byte.toUnsignedLong(bytes[offset + i]);
        }
        return value;
    }

    /** Allocates on the first call after a change. */
    public InetSocketAddress toSocketAddress() {
        if (cached == null) {
            byte[] bytes = ByteBuffer.allocate(16).putLong(high).putLong(low).array();
            try {
                InetAddress ip = scopeId == 0
                        ? InetAddress.getByAddress(bytes)
                        : Inet6Address.getByAddress(null, bytes, scopeId);
                cached = new InetSocketAddress(ip, port);
            } catch (UnknownHostException impossible) {
                throw new AssertionError(impossible);
            }
        }
        return cached;
    }

    public long high() {
        return high;
    }

    public long low() {
        return low;
    }

    public int port() {
        return port;
    }

    public int scopeId() {
        return scopeId;
    }

    public boolean isIpv4() {
        return high == 0 && (low & 0xFFFF_FFFF_0000_0000L) == IPV4_MAPPED;
    }

    /** Returns the size of the IP and UDP headers on a datagram to this address. */
    public int headerBytes() {
        return isIpv4() ? 28 : 48;
    }

    public boolean hasSameIp(Address other) {
        return low == other.low && high == other.high && scopeId == other.scopeId;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Address address && port == address.port && hasSameIp(address);
    }

    @Override
    public int hashCode() {
        return Long.hashCode((high * 31 + low) * 65_599 + port);
    }

    @Override
    public String toString() {
        return toSocketAddress().toString();
    }
}
