package io.tickwire.internal.security.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.math.BigInteger;
import java.security.InvalidKeyException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class X25519Test {
    private static final BigInteger PRIME = BigInteger.TWO.pow(255).subtract(BigInteger.valueOf(19));
    private static final BigInteger ORDER_EIGHT =
            new BigInteger("325606250916557431795983626356110631294008115727848805560023387167927233504");

    private final Random random = new Random(1);

    @Test
    void passesTheIteratedVectorOfRfc7748() throws InvalidKeyException {
        byte[] k = bytesOf(BigInteger.valueOf(9));
        byte[] u = k;
        for (int i = 0; i < 1000; i++) {
            byte[] next = X25519.agree(k, u);
            u = k;
            k = next;
        }
        assertThat(HexFormat.of().formatHex(k))
                .isEqualTo("684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51");
    }

    @Test
    void ignoresTheHighBitAndReducesAPointAboveThePrime() throws InvalidKeyException {
        byte[] secret = Secrets.random(random);
        for (int small = 2; small < 19; small++) {
            BigInteger point = BigInteger.valueOf(small);
            assertThat(X25519.agree(secret, bytesOf(point)))
                    .isEqualTo(X25519.agree(secret, bytesOf(point.setBit(255))))
                    .isEqualTo(X25519.agree(secret, bytesOf(point.add(PRIME))));
        }
    }

    @Test
    void refusesPointsOfSmallOrder() {
        BigInteger one = BigInteger.ONE;
        for (BigInteger point :
                List.of(BigInteger.ZERO, one, PRIME.subtract(one), PRIME, PRIME.add(one), ORDER_EIGHT)) {
            for (BigInteger written : List.of(point, point.setBit(255))) {
                assertThatExceptionOfType(InvalidKeyException.class)
                        .isThrownBy(() -> X25519.agree(Secrets.random(random), bytesOf(written)));
            }
        }
    }

    private static byte[] bytesOf(BigInteger number) {
        byte[] bytes = new byte[32];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = number.shiftRight(8 * i).byteValue();
        }
        return bytes;
    }
}
