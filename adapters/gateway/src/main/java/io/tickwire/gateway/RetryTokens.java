package io.tickwire.gateway;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.quic.Quic;
import io.netty.handler.codec.quic.QuicTokenHandler;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.Tagger;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Has each QUIC client prove its address before it takes a place (RFC 9000, section 8.1.2).
 *
 * <pre>| issued, ns (8) | tag (16) | the client's first connection id |</pre>
 */
final class RetryTokens implements QuicTokenHandler {
    private static final int ID_OFFSET = Long.BYTES + Tagger.TAG_BYTES;

    private final byte[] key = Secrets.random(new SecureRandom());
    private final Tagger tagger = new Tagger();
    private final Sessions sessions;

    RetryTokens(Sessions sessions) {
        this.sessions = sessions;
    }

    @Override
    public boolean writeToken(ByteBuf out, ByteBuf connectionId, InetSocketAddress address) {
        long nowNs = sessions.nowNs();
        byte[] id = ByteBufUtil.getBytes(connectionId);
        byte[] tag = new byte[Tagger.TAG_BYTES];
        tagOf(nowNs, id, address).writeTo(tag);
        out.writeLong(nowNs).writeBytes(tag).writeBytes(id);
        return true;
    }

    @Override
    public int validateToken(ByteBuf token, InetSocketAddress address) {
        byte[] bytes = ByteBufUtil.getBytes(token);
        if (bytes.length >= ID_OFFSET && bytes.length <= maxTokenLength()) {
            long issuedNs = token.getLong(token.readerIndex());
            byte[] id = Arrays.copyOfRange(bytes, ID_OFFSET, bytes.length);
            if (tagOf(issuedNs, id, address).matches(new UnsafeBuffer(bytes), Long.BYTES)
                    && sessions.nowNs() - issuedNs <= sessions.handshakeTimeoutNs) {
                return ID_OFFSET;
            }
        }
        sessions.counters.increment(GatewayCount.REFUSED_BAD_TOKEN);
        return -1;
    }

    private Tagger tagOf(long issuedNs, byte[] id, InetSocketAddress address) {
        UnsafeBuffer words = new UnsafeBuffer(Arrays.copyOf(id, 3 * Long.BYTES));
        tagger.start(key).add(issuedNs).add(Address.of(address)).add(id.length);
        return tagger.add(words.getLong(0)).add(words.getLong(Long.BYTES)).add(words.getLong(2 * Long.BYTES));
    }

    @Override
    public int maxTokenLength() {
        return ID_OFFSET + Quic.MAX_CONN_ID_LEN;
    }
}
