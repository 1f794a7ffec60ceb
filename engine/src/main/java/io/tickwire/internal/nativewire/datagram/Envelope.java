package io.tickwire.internal.nativewire.datagram;

import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.capture.Tap;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.reliability.CounterWindow;
import io.tickwire.internal.reliability.InboundLoss;
import io.tickwire.internal.security.cipher.Protection;
import io.tickwire.internal.support.Count;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The header and the tag around a session's frames. It lets in only what is authentic, new and well formed. */
public final class Envelope {
    public static final int REPLAY_WINDOW_BITS = 8192;

    /** A datagram that this many later ones have overtaken counts as lost. */
    private static final int LATE_DATAGRAMS = 32;

    public final CounterWindow replay;
    public final InboundLoss loss;
    public final int tagBytes;
    public final long maxForgeries;

    private final Protection protection;
    private final int remoteId;
    private final int maxDatagramBytes;
    private long forgeries;

    public Envelope(Protection protection, int remoteId, int maxDatagramBytes, long maxForgeries, long firstCounter) {
        this.protection = protection;
        this.remoteId = remoteId;
        this.maxDatagramBytes = maxDatagramBytes;
        this.maxForgeries = protection.isEncrypted() ? maxForgeries : Long.MAX_VALUE;
        tagBytes = protection.tagBytes();
        replay = new CounterWindow(REPLAY_WINDOW_BITS, firstCounter);
        loss = new InboundLoss(firstCounter, LATE_DATAGRAMS);
    }

    public long counterOf(Datagram datagram) {
        return SessionHeader.counter(datagram.buffer, replay.largest() + 1);
    }

    /** Decrypts a datagram in place. Returns null if it is good, and otherwise what to count it as. */
    @Nullable
    public Count open(Datagram datagram, long counter, @Nullable Tap tap) {
        int end = datagram.length() - tagBytes;
        if (tap != null) {
            tap.onReceived(datagram, protection, counter);
        }
        if (end <= SessionHeader.BYTES || datagram.length() > maxDatagramBytes) {
            return Count.DROPPED_MALFORMED;
        } else if (hasTooManyForgeries()) {
            return Count.DROPPED_AFTER_END;
        } else if (!replay.isNew(counter)) {
            return Count.DROPPED_REPLAYED;
        } else if (!protection.open(datagram.buffer, SessionHeader.BYTES, datagram.length(), counter)) {
            forgeries++;
            return Count.DROPPED_UNAUTHENTIC;
        } else if (!Frames.areWellFormed(datagram.buffer, SessionHeader.BYTES, end)) {
            return Count.DROPPED_MALFORMED;
        }
        replay.add(counter);
        loss.onArrival(counter);
        return null;
    }

    public boolean hasTooManyForgeries() {
        return forgeries > maxForgeries;
    }

    /** Adds the header and the tag to frames, and returns the datagram's length. */
    public int seal(UnsafeBuffer buffer, int headerFlags, int framesEnd, long counter, Route to, @Nullable Tap tap) {
        SessionHeader.write(buffer, headerFlags, remoteId, counter);
        if (tap == null) {
            protection.seal(buffer, SessionHeader.BYTES, framesEnd, counter);
        } else {
            tap.seal(to, buffer, framesEnd, protection, counter);
        }
        return framesEnd + tagBytes;
    }
}
