package io.tickwire.netty;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.tickwire.Channel;
import io.tickwire.Protocol;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** How TCP's bytes travel as messages. */
final class Streams {
    /** What channels speak if they are given no endpoint. */
    static final Protocol DEFAULT_PROTOCOL = Protocol.of("netty/1", Channel.reliable("stream"));

    /** A reader hears of a message only when it is whole. This much takes an eighth of a second at 1 Mbit/s. */
    static final int PIECE_BYTES = 16 << 10;

    /** The message that stands for TCP's FIN. It is not the empty one, which a peer without Netty may well send. */
    private static final ByteBuffer END =
            ByteBuffer.wrap("\0tickwire:end\0".getBytes(US_ASCII)).asReadOnlyBuffer();

    private Streams() {}

    /** Returns the channel that carries the stream, if there is one. */
    static @Nullable Channel of(Protocol protocol) {
        return protocol.channels().stream()
                .filter(channel -> channel.mode() == Channel.Mode.RELIABLE_ORDERED && channel.timeToLiveNs() == 0)
                .findFirst()
                .orElse(null);
    }

    static ByteBuffer end() {
        return END.duplicate();
    }

    static boolean isEnd(ByteBuffer message) {
        return END.equals(message);
    }

    static boolean isEnd(ByteBuf message) {
        return message.readableBytes() == END.remaining() && isEnd(message.nioBuffer());
    }
}
