package io.tickwire.internal.nativewire.handshake;

import io.tickwire.Limits;
import io.tickwire.Security;
import io.tickwire.Setting;
import io.tickwire.Timing;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.internal.path.PathMtu;
import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.cipher.Suite;
import io.tickwire.internal.support.Define;
import io.tickwire.internal.support.Settings;

/**
 * What one end tells the other in the handshake. The receiver refuses values outside the settings' ranges.
 *
 * @param maxMessageBytes its {@link Limits#MAX_MESSAGE_BYTES}
 * @param windowBlocks its {@link Limits#WINDOW_BLOCKS}
 * @param idleTimeoutNs its {@link Timing#IDLE_TIMEOUT}, so that the other end pings often enough
 */
public record Terms(int maxMessageBytes, int windowBlocks, long idleTimeoutNs) {
    /** The capabilities to offer besides the cipher. Only tests of the base wire change it. */
    public static final Setting<Integer> CAPABILITIES = Define.any(
            "capabilities",
            Capabilities.FINAL_FRAME
                    | Capabilities.ARRIVAL_TIME
                    | Capabilities.CREDIT_REQUESTS
                    | Capabilities.PATH_MTU
                    | Capabilities.PARITY
                    | Capabilities.CONFIRMED_CLOSE
                    | Capabilities.UNREAD_FRAME
                    | Capabilities.REPEAT_FRAME
                    | Capabilities.REDIRECT
                    | Capabilities.ACK_WITH_TICK);

    /** Returns this end's offer. {@code aesGcm} is its wish for AES-GCM even where that makes garbage. */
    static Capabilities capabilities(Settings settings, Ciphers ciphers, boolean aesGcm) {
        int suites = (aesGcm ? Capabilities.AES_GCM : 0) | (ciphers.hasFastAesGcm() ? Capabilities.FAST_AES_GCM : 0);
        int fixedBytes = settings.get(Limits.DATAGRAM_BYTES);
        return new Capabilities(
                settings.get(CAPABILITIES) | (settings.get(Security.CHACHA_ONLY) ? 0 : suites),
                fixedBytes == 0 ? PathMtu.ETHERNET_DATAGRAM_BYTES : fixedBytes);
    }

    /** Returns the datagram size that this end tries in the handshake. */
    static int startBytes(Settings settings) {
        return Math.max(PathMtu.BASE_BYTES, settings.get(Limits.DATAGRAM_BYTES));
    }

    static Suite suite(Capabilities agreed) {
        return agreed.has(Capabilities.AES_GCM | Capabilities.FAST_AES_GCM) ? Suite.AES_GCM : Suite.CHACHA20_POLY1305;
    }

    public static Terms of(Settings settings) {
        return new Terms(
                settings.get(Limits.MAX_MESSAGE_BYTES),
                settings.get(Limits.WINDOW_BLOCKS),
                settings.nanos(Timing.IDLE_TIMEOUT));
    }
}
