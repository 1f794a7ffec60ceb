package io.tickwire.codec.udt;

import static io.tickwire.codec.udt.UdtHeader.putWord;
import static io.tickwire.codec.udt.UdtHeader.word;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * An acknowledgement of everything below a sequence. The header's info is the ACK number, or 0 in a light ACK.
 *
 * <pre>
 * 16              20       24                 28                      32                       36
 * | next sequence | RTT us | RTT variance, us | free buffer (packets) | arrivals (packets/s)   | capacity (packets/s) |
 *                 ^ light ends                                        ^ short ends
 * </pre>
 */
public final class UdtAck {
    public static final int LIGHT_BYTES = 20;
    public static final int SHORT_BYTES = 32;
    public static final int FULL_BYTES = 40;

    private UdtAck() {}

    public static int writeLight(MutableDirectBuffer buffer, int destination, long sequence) {
        return putWord(
                buffer, UdtHeader.writeControl(buffer, UdtHeader.ACK, 0, destination), UdtHeader.narrow(sequence));
    }

    public static int writeShort(
            MutableDirectBuffer buffer,
            int destination,
            long number,
            long sequence,
            int rttMicros,
            int varianceMicros,
            int freePackets) {
        int offset = UdtHeader.writeControl(buffer, UdtHeader.ACK, UdtHeader.narrow(number), destination);
        offset = putWord(buffer, offset, UdtHeader.narrow(sequence));
        offset = putWord(buffer, offset, rttMicros);
        offset = putWord(buffer, offset, varianceMicros);
        return putWord(buffer, offset, freePackets);
    }

    /** Turns the short ACK in the buffer into a full one. */
    public static int appendRates(MutableDirectBuffer buffer, int arrivalsPerSecond, int capacityPerSecond) {
        return putWord(buffer, putWord(buffer, SHORT_BYTES, arrivalsPerSecond), capacityPerSecond);
    }

    public static long sequence(DirectBuffer buffer, long expected) {
        return UdtHeader.widen(word(buffer, 0), expected);
    }

    public static int rttMicros(DirectBuffer buffer) {
        return word(buffer, 1);
    }

    public static int varianceMicros(DirectBuffer buffer) {
        return word(buffer, 2);
    }

    public static int freePackets(DirectBuffer buffer) {
        return word(buffer, 3);
    }

    public static int arrivalsPerSecond(DirectBuffer buffer) {
        return word(buffer, 4);
    }

    public static int capacityPerSecond(DirectBuffer buffer) {
        return word(buffer, 5);
    }
}
