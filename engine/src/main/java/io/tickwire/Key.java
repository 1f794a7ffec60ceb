package io.tickwire;

/** A server's private key. */
public final class Key {
    private Key() {}
}
