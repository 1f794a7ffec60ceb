package io.tickwire.internal.unconnected;

import io.tickwire.internal.host.Address;

/**
 * Makes the keys of the tables: 47 bits of an address's hash, above 16 bits for a message id. The hash has a secret
 * seed, so that a sender cannot choose addresses that collide.
 */
final class TableKeys {
    private static final int ID_BITS = 16;

    private final long seed;

    TableKeys(long seed) {
        this.seed = seed;
    }

    /** Returns the key of an address as seen from one of our sockets, with id 0. It is never negative. */
    long of(Address address, int socketNumber) {
        long hash = mix(mix(seed ^ address.high()) ^ address.low());
        hash = mix(mix(hash ^ ((long) address.scopeId() << Integer.SIZE | address.port())) ^ socketNumber);
        return hash >>> (ID_BITS + 1) << ID_BITS;
    }

    /** Returns a key under which to remember a message whose id was reused. Bit 15 is set, so it equals no id's key. */
    static long ofReplaced(long key, long digest) {
        return mix(key ^ digest) >>> 1 | 1L << (ID_BITS - 1);
    }

    /** Returns a number below {@code count}, a power of two, that is the same for every id of an address. */
    static int bucket(long key, int count) {
        return (int) (key >>> ID_BITS) & (count - 1);
    }

    /** The finalizer of SplitMix64. */
    static long mix(long value) {
        long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }
}
