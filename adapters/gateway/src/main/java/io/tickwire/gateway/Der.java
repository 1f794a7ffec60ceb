package io.tickwire.gateway;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.util.Arrays;

/** The little of ASN.1's DER that certificates and keys need here, for which the JDK has no public API. */
final class Der {
    static final int INTEGER = 0x02;
    static final int BIT_STRING = 0x03;
    static final int OCTET_STRING = 0x04;
    static final int UTF8_STRING = 0x0C;
    static final int UTC_TIME = 0x17;
    static final int GENERALIZED_TIME = 0x18;
    static final int SET = 0x31;

    private static final int SEQUENCE = 0x30;
    private static final int LONG_FORM = 0x80;

    private Der() {}

    static byte[] sequence(byte[]... parts) {
        return value(SEQUENCE, parts);
    }

    static byte[] integer(BigInteger number) {
        return value(INTEGER, number.toByteArray());
    }

    /** Returns a value of up to 65,535 bytes. */
    static byte[] value(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0xFF) {
            out.write(LONG_FORM | 2);
            out.write(length >> 8);
        } else if (length >= LONG_FORM) {
            out.write(LONG_FORM | 1);
        }
        out.write(length);
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    /** Returns a sequence's first element, which is shorter than 128 bytes. */
    static byte[] firstElement(byte[] sequence) {
        int start = 2 + ((sequence[1] & LONG_FORM) == 0 ? 0 : sequence[1] & 0x7F);
        return Arrays.copyOfRange(sequence, start, start + 2 + sequence[start + 1]);
    }
}
