package io.tickwire.internal.security.cipher;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The authenticator of RFC 8439 section 2.5, for input that is padded to whole blocks as the AEAD's is. Numbers modulo
 * 2^130 - 5 are five limbs of 26 bits, so that no sum of products overflows a long. Nothing branches on a secret.
 */
final class Poly1305 {
    private static final int BLOCK_BYTES = 16;
    private static final long LIMB = (1 << 26) - 1;
    private static final long WORD = 0xFFFF_FFFFL;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final long[] sum = new long[5];
    private final byte[] padded = new byte[BLOCK_BYTES];

    /** Writes the tag of a header and a body, under a key that is used once. */
    void tag(byte[] key, byte[] bytes, int headerBytes, int end, byte[] tag) {
        Arrays.fill(sum, 0);
        addPadded(key, bytes, 0, headerBytes);
        addPadded(key, bytes, headerBytes, end);
        LONGS.set(padded, 0, (long) headerBytes);
        LONGS.set(padded, Long.BYTES, (long) end - headerBytes);
        addBlocks(key, padded, 0, BLOCK_BYTES);
        finish(key, tag);
    }

    private void addPadded(byte[] key, byte[] bytes, int from, int end) {
        int rest = (end - from) % BLOCK_BYTES;
        addBlocks(key, bytes, from, end - rest);
        if (rest > 0) {
            Arrays.fill(padded, (byte) 0);
            System.arraycopy(bytes, end - rest, padded, 0, rest);
            addBlocks(key, padded, 0, BLOCK_BYTES);
        }
    }

    private void addBlocks(byte[] key, byte[] bytes, int from, int end) {
        long keyLow = (long) LONGS.get(key, 0) & 0x0FFF_FFFC_0FFF_FFFFL;
        long keyHigh = (long) LONGS.get(key, Long.BYTES) & 0x0FFF_FFFC_0FFF_FFFCL;
        long r0 = keyLow & LIMB;
        long r1 = (keyLow >>> 26) & LIMB;
        long r2 = ((keyLow >>> 52) | (keyHigh << 12)) & LIMB;
        long r3 = (keyHigh >>> 14) & LIMB;
        long r4 = keyHigh >>> 40;
        long h0 = sum[0];
        long h1 = sum[1];
        long h2 = sum[2];
        long h3 = sum[3];
        long h4 = sum[4];
        for (int at = from; at < end; at += BLOCK_BYTES) {
            long low = (long) LONGS.get(bytes, at);
            long high = (long) LONGS.get(bytes, at + Long.BYTES);
            h0 += low & LIMB;
            h1 += (low >>> 26) & LIMB;
            h2 += ((low >>> 52) | (high << 12)) & LIMB;
            h3 += (high >>> 14) & LIMB;
            h4 += (high >>> 40) | (1 << 24);
            // What passes 2^130 comes back in at the bottom, times 5.
            long d0 = h0 * r0 + h1 * (5 * r4) + h2 * (5 * r3) + h3 * (5 * r2) + h4 * (5 * r1);
            long d1 = h0 * r1 + h1 * r0 + h2 * (5 * r4) + h3 * (5 * r3) + h4 * (5 * r2) + (d0 >>> 26);
            long d2 = h0 * r2 + h1 * r1 + h2 * r0 + h3 * (5 * r4) + h4 * (5 * r3) + (d1 >>> 26);
            long d3 = h0 * r3 + h1 * r2 + h2 * r1 + h3 * r0 + h4 * (5 * r4) + (d2 >>> 26);
            long d4 = h0 * r4 + h1 * r3 + h2 * r2 + h3 * r1 + h4 * r0 + (d3 >>> 26);
            h0 = (d0 & LIMB) + 5 * (d4 >>> 26);
            h1 = (d1 & LIMB) + (h0 >>> 26);
            h0 &= LIMB;
            h2 = d2 & LIMB;
            h3 = d3 & LIMB;
            h4 = d4 & LIMB;
        }
        sum[0] = h0;
        sum[1] = h1;
        sum[2] = h2;
        sum[3] = h3;
        sum[4] = h4;
    }

    private void finish(byte[] key, byte[] tag) {
        // The sum is below twice the prime. It is at least the prime if adding 5 carries into 2^130, and then adding 5
        // subtracts the prime from the 128 bits that are kept.
        long carry = 5;
        for (long limb : sum) {
            carry = (limb + carry) >>> 26;
        }
        long padLow = (long) LONGS.get(key, 2 * Long.BYTES);
        long padHigh = (long) LONGS.get(key, 3 * Long.BYTES);
        long w0 = 5 * carry + sum[0] + (sum[1] << 26) + (padLow & WORD);
        long w1 = (w0 >>> 32) + (sum[2] << 20) + (padLow >>> 32);
        long w2 = (w1 >>> 32) + (sum[3] << 14) + (padHigh & WORD);
        long w3 = (w2 >>> 32) + (sum[4] << 8) + (padHigh >>> 32);
        LONGS.set(tag, 0, (w0 & WORD) | (w1 << 32));
        LONGS.set(tag, Long.BYTES, (w2 & WORD) | (w3 << 32));
    }
}
