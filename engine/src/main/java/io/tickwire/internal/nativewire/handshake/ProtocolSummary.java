package io.tickwire.internal.nativewire.handshake;

import io.tickwire.Channel;
import io.tickwire.Channel.Mode;
import io.tickwire.Protocol;
import io.tickwire.codec.handshake.Fields;
import io.tickwire.codec.handshake.JoinBody;
import io.tickwire.internal.security.keys.Secrets;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * What both ends must agree on. A join carries its digest, and a refusal as much of it as fits.
 *
 * <pre>
 * | name | channel count (u8) | then for each channel: mode (u8), name |
 * </pre>
 */
final class ProtocolSummary {
    private static final List<Mode> MODES =
            List.of(Mode.RELIABLE_ORDERED, Mode.RELIABLE_UNORDERED, Mode.UNRELIABLE, Mode.LATEST);
    private static final int MAX_BYTES = 8192;

    private ProtocolSummary() {}

    static byte[] encode(Protocol protocol) {
        ByteBuffer out = ByteBuffer.allocate(MAX_BYTES);
        Fields.putText(out, protocol.name());
        out.put((byte) protocol.channels().size());
        for (Channel channel : protocol.channels()) {
            Fields.putText(out.put((byte) MODES.indexOf(channel.mode())), channel.name());
        }
        return Fields.written(out);
    }

    static byte[] digest(Protocol protocol) {
        return Arrays.copyOf(Secrets.hash(encode(protocol)), JoinBody.DIGEST_BYTES);
    }

    /** Puts in words the first way in which a server's summary differs from the client's protocol. */
    static String difference(Protocol mine, byte[] servers) {
        ByteBuffer in = ByteBuffer.wrap(servers);
        int same = 0;
        try {
            String name = Fields.getText(in);
            if (!name.equals(mine.name())) {
                return contrast("the protocol", name, mine.name());
            }
            int count = Byte.toUnsignedInt(in.get());
            for (; same < Math.max(count, mine.channels().size()); same++) {
                String there = same < count ? describe(Byte.toUnsignedInt(in.get()), Fields.getText(in)) : "missing";
                String here =
                        same < mine.channels().size() ? describe(mine.channels().get(same)) : "missing";
                if (!there.equals(here)) {
                    return contrast("channel " + (same + 1), there, here);
                }
            }
            return "the protocols differ";
        } catch (BufferUnderflowException cutShort) {
            return "the channels differ after the first " + same;
        }
    }

    private static String contrast(String subject, String there, String here) {
        return subject + " is " + there + " on the server but " + here + " on the client";
    }

    private static String describe(Channel channel) {
        return describe(MODES.indexOf(channel.mode()), channel.name());
    }

    private static String describe(int mode, String name) {
        String words = mode < MODES.size() ? MODES.get(mode).name() : "mode " + mode;
        return name + " (" + words.toLowerCase(Locale.ROOT).replace('_', ' ') + ")";
    }
}
