package io.tickwire.internal.socket.portable;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;

/**
 * Reads the errors of a {@code DatagramChannel}. The JDK gives no error number, only the system's text, which varies
 * with the C library and the language. So the text for "too large" is learnt once, by provoking it.
 */
final class ChannelErrors {
    private static final int MORE_THAN_IPV4_CARRIES_BYTES = 65_535;
    private static final String TOO_LARGE = learnTooLarge();

    private ChannelErrors() {}

    static boolean isTooLarge(Exception error) {
        return TOO_LARGE.equals(error.getMessage());
    }

    static String describe(Exception error) {
        if (error instanceof UnsupportedAddressTypeException) {
            return "IPv6 is not available to this socket";
        }
        return error.getMessage() == null ? error.toString() : error.getMessage();
    }

    private static String learnTooLarge() {
        String usualText = "Message too long";
        try (DatagramChannel channel = DatagramChannel.open(StandardProtocolFamily.INET)) {
            channel.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0));
            try {
                channel.send(ByteBuffer.allocate(MORE_THAN_IPV4_CARRIES_BYTES), channel.getLocalAddress());
                return usualText;
            } catch (SocketException tooLarge) {
                return describe(tooLarge);
            }
        } catch (IOException noLoopback) {
            return usualText;
        }
    }
}
