package io.tickwire.internal.udt;

import io.tickwire.codec.udt.UdtHandshake;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.Tagger;
import io.tickwire.internal.support.Time;
import java.util.random.RandomGenerator;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Proves a client's address without state: a cookie is a keyed hash of the client and the time, valid for one to two
 * periods.
 */
final class UdtCookies {
    private static final long PERIOD_NS = 5 * Time.SECOND_NS;

    static final long LIFETIME_NS = 2 * PERIOD_NS;

    private final Tagger tagger = new Tagger();
    private final UnsafeBuffer tag = new UnsafeBuffer(new byte[Tagger.TAG_BYTES]);
    private final byte[] secret;

    UdtCookies(RandomGenerator random) {
        secret = Secrets.random(random);
    }

    int issue(Address client, UdtHandshake handshake, long nowNs) {
        tagger.start(secret)
                .add(client)
                .add(handshake.socketId)
                .add(handshake.firstSequence)
                .add(nowNs / PERIOD_NS)
                .writeTo(tag, 0);
        return tag.getInt(0);
    }

    boolean isValid(Address client, UdtHandshake handshake, long nowNs) {
        return handshake.cookie == issue(client, handshake, nowNs)
                || handshake.cookie == issue(client, handshake, nowNs - PERIOD_NS);
    }
}
