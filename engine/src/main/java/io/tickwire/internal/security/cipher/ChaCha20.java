package io.tickwire.internal.security.cipher;

import static java.lang.Integer.rotateLeft;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The stream of RFC 8439 section 2.3, with Noise's nonce. The rounds are spelled out to keep the state in registers.
 */
final class ChaCha20 {
    static final int BLOCK_BYTES = 64;

    private static final int DOUBLE_ROUNDS = 10;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private final int[] state = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};

    void start(byte[] key, long nonce, int block) {
        for (int word = 0; word < 8; word++) {
            state[4 + word] = (int) INTS.get(key, word * Integer.BYTES);
        }
        state[12] = block;
        state[14] = (int) nonce;
        state[15] = (int) (nonce >>> Integer.SIZE);
    }

    /** XORs the next block of the stream into an array. */
    void xorBlock(byte[] bytes, int at) {
        int x0 = state[0];
        int x1 = state[1];
        int x2 = state[2];
        int x3 = state[3];
        int x4 = state[4];
        int x5 = state[5];
        int x6 = state[6];
        int x7 = state[7];
        int x8 = state[8];
        int x9 = state[9];
        int x10 = state[10];
        int x11 = state[11];
        int x12 = state[12];
        int x13 = state[13];
        int x14 = state[14];
        int x15 = state[15];
        for (int round = 0; round < DOUBLE_ROUNDS; round++) {
            // The columns.
            x12 = rotateLeft(x12 ^ (x0 += x4), 16);
            x4 = rotateLeft(x4 ^ (x8 += x12), 12);
            x12 = rotateLeft(x12 ^ (x0 += x4), 8);
            x4 = rotateLeft(x4 ^ (x8 += x12), 7);
            x13 = rotateLeft(x13 ^ (x1 += x5), 16);
            x5 = rotateLeft(x5 ^ (x9 += x13), 12);
            x13 = rotateLeft(x13 ^ (x1 += x5), 8);
            x5 = rotateLeft(x5 ^ (x9 += x13), 7);
            x14 = rotateLeft(x14 ^ (x2 += x6), 16);
            x6 = rotateLeft(x6 ^ (x10 += x14), 12);
            x14 = rotateLeft(x14 ^ (x2 += x6), 8);
            x6 = rotateLeft(x6 ^ (x10 += x14), 7);
            x15 = rotateLeft(x15 ^ (x3 += x7), 16);
            x7 = rotateLeft(x7 ^ (x11 += x15), 12);
            x15 = rotateLeft(x15 ^ (x3 += x7), 8);
            x7 = rotateLeft(x7 ^ (x11 += x15), 7);
            // The diagonals.
            x15 = rotateLeft(x15 ^ (x0 += x5), 16);
            x5 = rotateLeft(x5 ^ (x10 += x15), 12);
            x15 = rotateLeft(x15 ^ (x0 += x5), 8);
            x5 = rotateLeft(x5 ^ (x10 += x15), 7);
            x12 = rotateLeft(x12 ^ (x1 += x6), 16);
            x6 = rotateLeft(x6 ^ (x11 += x12), 12);
            x12 = rotateLeft(x12 ^ (x1 += x6), 8);
            x6 = rotateLeft(x6 ^ (x11 += x12), 7);
            x13 = rotateLeft(x13 ^ (x2 += x7), 16);
            x7 = rotateLeft(x7 ^ (x8 += x13), 12);
            x13 = rotateLeft(x13 ^ (x2 += x7), 8);
            x7 = rotateLeft(x7 ^ (x8 += x13), 7);
            x14 = rotateLeft(x14 ^ (x3 += x4), 16);
            x4 = rotateLeft(x4 ^ (x9 += x14), 12);
            x14 = rotateLeft(x14 ^ (x3 += x4), 8);
            x4 = rotateLeft(x4 ^ (x9 += x14), 7);
        }
        xorWord(bytes, at, 0, x0);
        xorWord(bytes, at, 1, x1);
        xorWord(bytes, at, 2, x2);
        xorWord(bytes, at, 3, x3);
        xorWord(bytes, at, 4, x4);
        xorWord(bytes, at, 5, x5);
        xorWord(bytes, at, 6, x6);
        xorWord(bytes, at, 7, x7);
        xorWord(bytes, at, 8, x8);
        xorWord(bytes, at, 9, x9);
        xorWord(bytes, at, 10, x10);
        xorWord(bytes, at, 11, x11);
        xorWord(bytes, at, 12, x12);
        xorWord(bytes, at, 13, x13);
        xorWord(bytes, at, 14, x14);
        xorWord(bytes, at, 15, x15);
        state[12]++;
    }

    private void xorWord(byte[] bytes, int block, int word, int mixed) {
        int at = block + word * Integer.BYTES;
        INTS.set(bytes, at, (int) INTS.get(bytes, at) ^ (mixed + state[word]));
    }
}
